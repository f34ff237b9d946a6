import { isBlank, type Json } from './json.js';
import type { FieldPath } from './path.js';

const ANY = Symbol('any value');

// By the last one or two keys of the path. ANY marks what the server allocates or derives from other fields.
const DEFAULTS = new Map<string, readonly Json[] | typeof ANY>(
  Object.entries({
    terminationMessagePath: ['/dev/termination-log'],
    terminationMessagePolicy: ['File'],
    imagePullPolicy: ['IfNotPresent', 'Always'],
    restartPolicy: ['Always'],
    dnsPolicy: ['ClusterFirst'],
    schedulerName: ['default-scheduler'],
    terminationGracePeriodSeconds: [30],
    enableServiceLinks: [true],
    'spec.serviceAccount': ANY,
    protocol: ['TCP'],
    scheme: ['HTTP'],
    'httpGet.path': ['/'],
    timeoutSeconds: [1, 10],
    periodSeconds: [10],
    successThreshold: [1],
    failureThreshold: [3],
    defaultMode: [420],
    'fieldRef.apiVersion': ['v1'],
    divisor: ['0'],
    'spec.replicas': [1],
    revisionHistoryLimit: [10],
    progressDeadlineSeconds: [600],
    'strategy.type': ['RollingUpdate'],
    'updateStrategy.type': ['RollingUpdate'],
    'rollingUpdate.maxSurge': ['25%', 0],
    'rollingUpdate.maxUnavailable': ['25%', 1],
    'rollingUpdate.partition': [0],
    podManagementPolicy: ['OrderedReady'],
    whenDeleted: ['Retain'],
    whenScaled: ['Retain'],
    volumeMode: ['Filesystem'],
    backoffLimit: [6],
    completions: [1],
    parallelism: [1],
    completionMode: ['NonIndexed'],
    manualSelector: [false],
    podReplacementPolicy: ['TerminatingOrFailed'],
    suspend: [false],
    concurrencyPolicy: ['Allow'],
    successfulJobsHistoryLimit: [3],
    failedJobsHistoryLimit: [1],
    'spec.type': ['ClusterIP'],
    type: ['Opaque'],
    sessionAffinity: ['None'],
    internalTrafficPolicy: ['Cluster'],
    externalTrafficPolicy: ['Cluster'],
    allocateLoadBalancerNodePorts: [true],
    ipFamilyPolicy: ['SingleStack'],
    ipFamilies: ANY,
    clusterIP: ANY,
    clusterIPs: ANY,
    nodePort: ANY,
    healthCheckNodePort: ANY,
    targetPort: ANY,
    policyTypes: ANY,
    minReplicas: [1],
    failurePolicy: ['Fail'],
    matchPolicy: ['Equivalent'],
    reinvocationPolicy: ['Never'],
    'service.port': [443],
    'conversion.strategy': ['None'],
    'names.listKind': ANY,
    'names.singular': ANY,
    reclaimPolicy: ['Delete'],
    persistentVolumeReclaimPolicy: ['Retain'],
    apiGroup: ['rbac.authorization.k8s.io'],
    volumeBindingMode: ['Immediate'],
    preemptionPolicy: ['PreemptLowerPriority'],
    'labels.kubernetes.io/metadata.name': ANY,
  } as const),
);

/** Whether the API server would put this value on a built-in object by itself. Defaults of CRDs are unknown here. */
export function isServerDefault(path: FieldPath, value: Json | undefined): boolean {
  if (isBlank(value)) return true;
  const keys = path.filter((segment) => typeof segment === 'string');
  if (keys[0] === 'data') return false;
  const known = DEFAULTS.get(keys.slice(-2).join('.')) ?? DEFAULTS.get(keys.at(-1) ?? '');
  return known === ANY || (known?.includes(value as Json) ?? false);
}
