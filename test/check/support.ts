import { stringify } from 'yaml';
import { checkManifests } from '../../src/check/check.js';
import { parseEntries } from '../../src/check/input/documents.js';
import { CheckResult } from '../../src/check/result.js';
import { DetectionSettings } from '../../src/detect/settings.js';

export function toYaml(objects) {
  const options = { aliasDuplicateObjects: false, version: '1.1' } as const;
  return typeof objects === 'string' ? objects : objects.map((each) => stringify(each, options)).join('---\n');
}

/** Manifests and the dump are each YAML or a list of objects. */
export function check(manifests, live?, { settings = {}, ...options } = {}) {
  const result = checkManifests(
    parseEntries('app.yaml', toYaml(manifests)),
    live && parseEntries('live.yaml', toYaml(live)),
    { cluster: 'default', namespace: 'shop', settings: DetectionSettings.parse(settings), ...options },
  );
  return CheckResult.parse(result);
}

/** Each finding as `kind cause field…`. */
export function findings(manifests, live?, options?) {
  return check(manifests, live, options).incidents.map(({ kind, cause, fields }) =>
    [kind, cause, ...fields.map(({ path }) => path)].filter(Boolean).join(' '),
  );
}

export function object(apiVersion, kind, content = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name: 'web', namespace: 'shop', ...metadata }, ...content };
}

export const configMap = (data, metadata?) => object('v1', 'ConfigMap', { data }, metadata);
export const deployment = (spec, metadata?) => object('apps/v1', 'Deployment', { spec }, metadata);
export const withPod = (pod) => deployment({ template: { spec: pod } });
export const withContainer = (container) => withPod({ containers: [{ name: 'app', ...container }] });
export const clusterRole = (content, metadata?) =>
  object('rbac.authorization.k8s.io/v1', 'ClusterRole', content, metadata);

/** A managedFields entry. `fields` is a tree in which a key without a prefix is a field: `{ spec: { replicas: {} } }`. */
export function entry(manager, fields, { minute = 0, ...rest } = {}) {
  const prefixed = (tree) =>
    Object.fromEntries(
      Object.entries(tree).map(([key, inner]) => [/^([kv]:|\.$)/.test(key) ? key : `f:${key}`, prefixed(inner)]),
    );
  const time = new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();
  return { manager, operation: 'Apply', time, fieldsType: 'FieldsV1', fieldsV1: prefixed(fields), ...rest };
}

export const update = (manager, fields, rest?) => entry(manager, fields, { operation: 'Update', ...rest });

export function managed(body, ...managedFields) {
  return { ...body, metadata: { ...body.metadata, managedFields } };
}
