import { object } from './log.js';

export const configMap = (fullName, data = {}, metadata = {}) =>
  object('v1', 'ConfigMap', fullName, { data, metadata });

export const widget = (fullName, content = {}) =>
  object('things.example/v1', 'Widget', fullName, { spec: {}, ...content });

export const deployment = (fullName, { metadata = {}, replicas = 2, container = {} } = {}) =>
  object('apps/v1', 'Deployment', fullName, {
    metadata,
    spec: { replicas, template: { spec: { containers: [{ name: 'app', image: 'app:1', ...container }] } } },
  });

export const containerOf = (workload) => workload.spec.template.spec.containers[0];

/** Metadata for a child of `owner`, which must be the live object. */
export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
});

export const annotated = (key, value) => ({ metadata: { annotations: { [key]: value } } });
export const labelled = (key, value) => ({ metadata: { labels: { [key]: value } } });
export const condition = (type, status, more = {}) => ({ type, status, ...more });

/** A managedFields entry that owns every leaf of `content`. Items of its lists are keyed by name. */
export function owning(manager, operation, time, content) {
  const fieldsOf = (value) => {
    if (Array.isArray(value)) {
      return Object.fromEntries(
        value.map((item) => [`k:${JSON.stringify({ name: item.name })}`, { '.': {}, ...fieldsOf(item) }]),
      );
    }
    if (typeof value !== 'object') return {};
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)]));
  };
  return { manager, operation, time: time.replace(/\.\d+/, ''), fieldsType: 'FieldsV1', fieldsV1: fieldsOf(content) };
}

/** The audit annotations of a mutating webhook that patched `path`. */
export function mutatedBy(configuration, path, value) {
  const names = { configuration, webhook: `${configuration}.example.com` };
  return {
    'mutation.webhook.admission.k8s.io/round_0_index_0': JSON.stringify({ ...names, mutated: true }),
    'patch.webhook.admission.k8s.io/round_0_index_0': JSON.stringify({
      ...names,
      patch: [{ op: 'replace', path, value }],
    }),
  };
}
