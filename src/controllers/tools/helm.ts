import { annotations, command } from '../code/snippet.js';
import type { Applier } from './tool.js';

export const helm: Applier = {
  role: 'applier',
  source: ({ owner }) => `the chart or values of ${owner ? `Helm release ${owner.name}` : 'the Helm release'}`,
  keepsOwnRecord: true,
  spare: {
    text: 'Annotate the object in the chart and upgrade, so that Helm does not delete it:',
    code: annotations({ 'helm.sh/resource-policy': 'keep' }),
  },
  render: ({ owner }) => owner && command('helm get manifest', [owner.name], { '-n': owner.namespace }),
  force: { text: 'Add --force-conflicts to helm upgrade (Helm 4).' },
};
