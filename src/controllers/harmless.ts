import type { IgnoreRule } from '../model/ignore-rule.js';

const WITHOUT_BODIES = { withoutBodies: true };

/**
 * Healthy traffic that only a name gives away. Users add rules of the same form. Whatever a principle can excuse
 * (derived state, one autoscaler, a request and its acknowledgement) is in the detectors instead.
 */
export const HARMLESS: readonly IgnoreRule[] = [
  { name: 'events', group: '', resource: 'events' },
  { name: 'events', group: 'events.k8s.io' },
  { name: 'access-reviews', group: 'authentication.k8s.io' },
  { name: 'access-reviews', group: 'authorization.k8s.io' },
  { name: 'heartbeats', resource: 'leases', group: 'coordination.k8s.io', ...WITHOUT_BODIES },
  {
    name: 'heartbeats',
    resource: 'leases',
    group: 'coordination.k8s.io',
    fields: ['.spec.renewTime', '.spec.acquireTime', '.spec.leaseTransitions', '.metadata.annotations'],
  },
  {
    name: 'heartbeats',
    fields: ['*.lastHeartbeatTime', '.metadata.annotations["control-plane.alpha.kubernetes.io/leader"]'],
  },
  { name: 'heartbeats', resource: 'nodes', manager: 'node-problem-detector', ...WITHOUT_BODIES },
  { name: 'cluster-autoscaler', resource: 'configmaps', object: 'cluster-autoscaler-status' },
  {
    name: 'node-lifecycle',
    resource: 'nodes',
    fields: [
      '.spec.taints[key=node.kubernetes.io/*]',
      '.spec.taints[key=node.cloudprovider.kubernetes.io/*]',
      '.spec.taints[key=*ClusterAutoscaler]',
      '.spec.taints[key=karpenter.sh/*]',
    ],
  },
  { name: 'aks-add-ons', resource: 'secrets', object: 'sh.helm.release.v1.aks-managed-*' },
  { name: 'keda-activity', group: 'keda.sh', fields: ['.status.lastActiveTime', '.status.conditions[type=Active]'] },
  { name: 'keda-activity', group: 'keda.sh', manager: 'keda', ...WITHOUT_BODIES },
  // An Application's status mirrors its objects, where a fight is reported.
  {
    name: 'argocd-status',
    group: 'argoproj.io',
    resource: 'applications',
    fields: ['.status', '.operation', '.metadata.annotations["notified.notifications.argoproj.io"]'],
  },
  ...['argocd-server', 'argocd-application-controller', 'argocd-notifications*'].map((manager) => ({
    name: 'argocd-status',
    group: 'argoproj.io',
    resource: 'applications',
    manager,
    ...WITHOUT_BODIES,
  })),
  // These report progress every few seconds, which without bodies looks like a loop.
  { name: 'job-progress', group: 'argoproj.io', resource: 'workflow*', ...WITHOUT_BODIES },
  { name: 'job-progress', group: 'tekton.dev', resource: '*runs', ...WITHOUT_BODIES },
  ...['*backups', '*restores', 'data*loads'].map((resource) => ({
    name: 'job-progress',
    group: 'velero.io',
    resource,
    ...WITHOUT_BODIES,
  })),
];
