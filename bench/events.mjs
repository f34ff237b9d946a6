// Audit events and objects of the size and spelling that an API server gives them.
const START = Date.parse('2026-03-02T09:00:00Z');
let serial = 0;

const uuid = (n) =>
  `${((n * 2654435761) % 2 ** 32).toString(16).padStart(8, '0')}-0000-4000-8000-${String(n).padStart(12, '0')}`;
const microTime = (ms) => new Date(START + ms).toISOString().replace('Z', '000Z');
export const timestamp = (ms) => new Date(START + ms).toISOString().replace(/\.\d+/, '');

export function client(program, username) {
  const groups = ['system:serviceaccounts', 'system:authenticated'];
  return {
    user: { username, uid: uuid(username.length), groups },
    userAgent: `${program}/v1.34.3 (linux/amd64) kubernetes/df11db1`,
  };
}

/** What `managedFields` says of a manager that set all of `value`. */
function fieldsOf(value) {
  if (Array.isArray(value))
    return Object.fromEntries(value.map((item) => [`k:${JSON.stringify({ name: item.name })}`, fieldsOf(item)]));
  if (typeof value !== 'object') return {};
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [`f:${key}`, fieldsOf(member)]));
}

export function deployment(namespace, name, { version, replicas = 3, image = 'web:1', ready = replicas }) {
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/part-of': namespace };
  const container = {
    name: 'app',
    image: `registry.example.com/${image}`,
    env: [{ name: 'DATABASE_URL', value: `postgres://db.${namespace}/main` }],
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    resources: { requests: { cpu: '250m', memory: '256Mi' }, limits: { memory: '512Mi' } },
    imagePullPolicy: 'IfNotPresent',
  };
  const template = { metadata: { labels }, spec: { containers: [container], restartPolicy: 'Always' } };
  const spec = { replicas, selector: { matchLabels: labels }, template, revisionHistoryLimit: 10 };
  const status = { replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready };
  const entry = { operation: 'Update', apiVersion: 'apps/v1', time: timestamp(0), fieldsType: 'FieldsV1' };
  const managedFields = [
    { manager: 'deployer', ...entry, fieldsV1: fieldsOf({ metadata: { labels }, spec }) },
    { manager: 'kube-controller-manager', ...entry, fieldsV1: fieldsOf({ status }), subresource: 'status' },
  ];
  const identity = { name, namespace, uid: `${namespace}-${name}`, resourceVersion: String(version) };
  const metadata = { ...identity, creationTimestamp: timestamp(0), labels, managedFields };
  return { kind: 'Deployment', apiVersion: 'apps/v1', metadata, spec, status };
}

/** One line of the log, `time` milliseconds after its start. */
export function line(time, { user, userAgent }, verb, objectRef, { request, response, code = 200 } = {}) {
  const { resource, namespace, name, apiGroup, subresource } = objectRef;
  const path = [apiGroup ? `apis/${apiGroup}` : 'api', 'v1', namespace && `namespaces/${namespace}`, resource, name];
  const event = {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: response ? 'RequestResponse' : request ? 'Request' : 'Metadata',
    auditID: uuid(++serial),
    stage: 'ResponseComplete',
    requestURI: `/${[...path, subresource].filter(Boolean).join('/')}`,
    verb,
    user,
    sourceIPs: ['10.0.12.7'],
    userAgent,
    objectRef,
    responseStatus: { metadata: {}, code },
    requestObject: request,
    responseObject: response,
    requestReceivedTimestamp: microTime(time),
    stageTimestamp: microTime(time + 4),
    annotations: {
      'authorization.k8s.io/decision': 'allow',
      'authorization.k8s.io/reason': `RBAC: allowed by ClusterRoleBinding "${resource}" of ClusterRole "${resource}" to User "${user.username}"`,
    },
  };
  return `${JSON.stringify(event)}\n`;
}
