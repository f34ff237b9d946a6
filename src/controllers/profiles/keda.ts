import type { ControllerProfile } from '../profile.js';

export const keda: ControllerProfile = {
  id: 'keda',
  title: 'KEDA',
  managers: /^keda$/,
  traits: { live: /^keda/, autoscales: /^keda/i },
  habits: [
    { name: 'keda-activity', group: 'keda.sh', fields: ['.status.lastActiveTime', '.status.conditions[type=Active]'] },
    { name: 'keda-activity', group: 'keda.sh', manager: 'keda', withoutBodies: true },
  ],
  scaler: {
    groupAndKind: 'keda.sh/ScaledObject',
    manager: 'keda',
    minimum: ['minReplicaCount', 0],
    maximum: 'maxReplicaCount',
    defaultKind: 'Deployment',
  },
};
