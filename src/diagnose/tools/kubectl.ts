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
  force: { text: 'Add --force-conflicts to kubectl apply --server-side.' },
};

/** `kubectl patch`, `scale`, `edit` and their like, run by a person or on a schedule. */
export const script: Writer = {
  role: 'script',
  giveWay: (scene, party) => [
    {
      title: 'Make the change at its source',
      steps: [
        { text: `Stop the job or person behind ${party.name} from changing ${allFields(scene.fields)}.` },
        { text: `If the change is wanted, make it in what ${namesOf(othersThan(scene, party))} works from.` },
      ],
    },
  ],
};
