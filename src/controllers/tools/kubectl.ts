import type { Fix } from '../../model/incident.js';
import { deployToolOf } from '../deploy-tools.js';
import { allFields, namesOf } from '../phrases.js';
import { othersThan } from '../scene.js';
import type { Applier, Writer } from './tool.js';

/** Any tool that applies manifests and of which nothing more is known. */
export const otherApplier: Applier = {
  role: 'applier',
  source: ({ username, manager }) => (username ? `the manifests that ${manager} applies` : 'the manifest'),
};

export const kubectlApply: Applier = {
  role: 'applier',
  source: ({ username }) => (username ? `the manifests that ${username} applies` : 'the manifest'),
  stopReplacing: { text: 'Use kubectl apply instead of kubectl replace, which clears what the manifest omits.' },
  force: { text: 'Add --force-conflicts to kubectl apply --server-side.' },
};

const SPARED_BY_FLUX: Fix = {
  title: 'Have Flux keep what kubectl adds',
  steps: [
    {
      text: 'Flux removes fields whose manager starts with kubectl. Add to the kubectl command:',
      code: { language: 'text', text: '--field-manager=flux-client-side-apply' },
    },
  ],
};

/** `kubectl patch`, `scale`, `edit` and their like, run by a person or on a schedule. */
export const script: Writer = {
  role: 'script',
  giveWay(scene, party) {
    const others = othersThan(scene, party);
    const steps = [
      { text: `Stop the job or person behind ${party.name} from changing ${allFields(scene.fields)}.` },
      { text: `If the change is wanted, make it in what ${namesOf(others)} works from.` },
    ];
    const isStripped =
      party.manager.startsWith('kubectl-') &&
      others.some(({ manager, removes }) => removes && deployToolOf(manager) === 'flux');
    return [...(isStripped ? [SPARED_BY_FLUX] : []), { title: 'Make the change at its source', steps }];
  },
};
