// The scenario language: describe who writes what and when, and get the audit events that an API server would log.
import { isDeepStrictEqual } from 'node:util';
import { groupOf, resourceOfKind } from '../../src/kubernetes/identity.js';

export const START = Date.parse('2026-03-02T09:00:00Z');

/** A controller with its own service account. */
export const controller = (name, more = {}) => ({
  username: `system:serviceaccount:operators:${name}`,
  userAgent: `${name}/v0.0.0 (linux/amd64) kubernetes/$Format`,
  ...more,
});
/** One of kube-controller-manager's controllers. */
export const builtIn = (name, more = {}) => ({
  username: `system:serviceaccount:kube-system:${name}`,
  userAgent: `kube-controller-manager/v1.34.3 (linux/amd64) kubernetes/df11db1/system:serviceaccount:kube-system:${name}`,
  ...more,
});
export const kubectl = (manager, username = 'oncall') => ({
  username,
  userAgent: 'kubectl/v1.34.3 (linux/amd64)',
  manager,
});
export const kubelet = {
  username: 'system:node:worker-1',
  userAgent: 'kubelet/v1.34.3 (linux/amd64) kubernetes/df11db1',
};
export const argo = controller('argocd-application-controller', { manager: 'argocd-controller' });
export const flux = controller('kustomize-controller', { manager: 'kustomize-controller' });
export const hpa = builtIn('horizontal-pod-autoscaler');

/** `object('apps/v1', 'Deployment', 'shop/web', { spec })`; a cluster-scoped object has no slash in its name. */
export function object(apiVersion, kind, fullName, { metadata = {}, ...content }: Record<string, object> = {}) {
  const [name, namespace] = fullName.split('/').reverse();
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), ...metadata }, ...content };
}

function merge(target, patch) {
  if (patch === null || typeof patch !== 'object' || Array.isArray(patch)) return structuredClone(patch);
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = merge(result[key], value);
  }
  return result;
}

const keyOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;

/**
 * Every write takes options: `subresource`, `dryRun`, `code` and `status` for a refusal, `annotations`,
 * `managedFields` for the response, and `admit`, which changes the object as defaulting or a webhook would.
 */
export class Log {
  events = [];
  /** Seconds since START. Each write takes 10 ms. */
  now = 0;
  #stored = new Map();
  #version = 1000;

  wait(seconds) {
    this.now += seconds;
  }

  /** Plays `round(i)` `count` times, `seconds` apart. */
  every(seconds, count, round) {
    const start = this.now;
    for (let i = 0; i < count; i++) {
      this.now = Math.max(this.now, start + i * seconds);
      round(i);
    }
  }

  timestamp() {
    return new Date(START + Math.round(this.now * 1000)).toISOString();
  }

  live(target) {
    return structuredClone(this.#stored.get(keyOf(target)));
  }

  create(actor, target, options = {}) {
    this.#stored.delete(keyOf(target));
    return this.#write(actor, 'create', target, target, target, options);
  }

  /** A JSON merge patch. */
  patch(actor, target, patch, options = {}) {
    return this.#write(actor, 'patch', target, patch, merge(this.live(target) ?? target, patch), options);
  }

  /** A forced server-side apply. It merges, so to remove a field set it to null. */
  apply(actor, manifest, options = {}) {
    return this.#write(actor, 'patch', manifest, manifest, merge(this.live(manifest), manifest), {
      force: true,
      ...options,
    });
  }

  /** Reads the object, lets `change` edit it, and writes it back. */
  update(actor, target, change, options = {}) {
    const next = this.live(target);
    change(next);
    return this.#write(actor, 'update', target, next, next, options);
  }

  scale(actor, target, replicas) {
    const event = this.update(actor, target, (live) => Object.assign(live.spec, { replicas }), {
      subresource: 'scale',
    });
    for (const side of ['requestObject', 'responseObject']) {
      const { name, namespace, uid, resourceVersion } = event[side].metadata;
      const metadata = { name, namespace, uid, resourceVersion };
      event[side] = { kind: 'Scale', apiVersion: 'autoscaling/v1', metadata, spec: replicas ? { replicas } : {} };
    }
    return event;
  }

  delete(actor, target, options = {}) {
    const event = this.#write(actor, 'delete', target, { kind: 'DeleteOptions' }, this.live(target) ?? target, options);
    if (!options.code) event.responseObject = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success' };
    if (!options.code) this.#stored.delete(keyOf(target));
    return event;
  }

  /** Lets time pass in a cluster that is alive, so that ended fights resolve. */
  idle(seconds) {
    this.wait(seconds);
    const lease = object('coordination.k8s.io/v1', 'Lease', 'kube-node-lease/worker-1');
    this.patch(kubelet, lease, { spec: { renewTime: this.timestamp() } });
  }

  #store(target, wanted, { admit, dryRun }) {
    const before = this.#stored.get(keyOf(target));
    const after = structuredClone(wanted);
    admit?.(after);
    after.metadata.uid = before?.metadata.uid ?? `uid-${this.#version}`;
    after.metadata.creationTimestamp = before?.metadata.creationTimestamp ?? this.timestamp().replace(/\.\d+/, '');
    after.metadata.resourceVersion = before?.metadata.resourceVersion ?? '';
    if (dryRun || isDeepStrictEqual(before, after)) return after;
    after.metadata.resourceVersion = String(++this.#version);
    this.#stored.set(keyOf(target), after);
    return after;
  }

  #write(actor, verb, target, request, wanted, options) {
    const { subresource, dryRun, force, code, status, annotations, managedFields } = options;
    const { name, namespace } = target.metadata;
    const existing = this.#stored.get(keyOf(target));
    const resource = resourceOfKind(target.kind);
    const group = groupOf(target.apiVersion);
    const query = new URLSearchParams({
      ...(dryRun && { dryRun: 'All' }),
      ...(actor.manager && verb !== 'delete' && { fieldManager: actor.manager }),
      ...(force && { force: 'true' }),
    });
    const path = [group ? 'apis' : 'api', target.apiVersion, namespace && `namespaces/${namespace}`, resource];
    if (verb !== 'create') path.push(name, subresource);
    const response = code ? undefined : structuredClone(this.#store(target, wanted, options));
    if (managedFields) response.metadata.managedFields = managedFields;
    const received = this.timestamp();
    this.wait(0.01);
    const event = {
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      level: 'RequestResponse',
      auditID: `audit-${String(this.events.length).padStart(6, '0')}`,
      stage: 'ResponseComplete',
      requestURI: `/${path.filter(Boolean).join('/')}${query.size ? `?${query}` : ''}`,
      verb,
      user: {
        username: actor.username,
        ...(actor.pod && { extra: { 'authentication.kubernetes.io/pod-name': [actor.pod] } }),
      },
      userAgent: actor.userAgent,
      objectRef: {
        resource,
        ...(namespace && { namespace }),
        name,
        ...(group && { apiGroup: group }),
        ...(subresource && { subresource }),
        ...(verb === 'update' && { resourceVersion: existing.metadata.resourceVersion }),
      },
      responseStatus: { metadata: {}, ...status, code: code ?? (existing || verb === 'delete' ? 200 : 201) },
      requestObject: structuredClone(request),
      responseObject: response ?? {
        kind: 'Status',
        apiVersion: 'v1',
        metadata: {},
        status: 'Failure',
        ...status,
        code,
      },
      requestReceivedTimestamp: inMicroseconds(received),
      stageTimestamp: inMicroseconds(this.timestamp()),
      ...(annotations && { annotations }),
    };
    this.events.push(event);
    return event;
  }
}

/** The API server's spelling, for which the readers have short cuts. */
function inMicroseconds(time) {
  return time.replace('Z', '000Z');
}

/** The events of a scenario. */
export function play(scenario) {
  const log = new Log();
  scenario(log);
  return log.events;
}

/** The same events as a poorer audit policy would have logged them. */
export function atLevel(level: 'Metadata' | 'Request', events) {
  return events.map(({ requestObject, responseObject, ...event }) => ({
    ...event,
    level,
    ...(level === 'Request' && { requestObject }),
  }));
}

export const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
