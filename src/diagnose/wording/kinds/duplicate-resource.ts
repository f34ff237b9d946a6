import { firstParty, type Scene } from '../../../controllers/scene.js';
import type { Fix } from '../../../model/incident.js';
import { findCopies, MERGE_COPIES } from '../copies.js';
import type { KindWording } from '../wording.js';

// From a log, the object is an Argo CD Application that warns of `duplicates`. From `check`, it is the duplicate.

const STRIMZI_CHART: Fix = {
  title: 'With the Strimzi chart: do not list its own namespace',
  steps: [
    {
      text: 'Take the release namespace out of watchNamespaces, or upgrade: chart 0.51.0 no longer renders these RoleBindings twice.',
      caution: 'That setting is the known source of these duplicates; check that you have it.',
    },
  ],
};

function isStrimzi({ duplicates, object }: Scene): boolean {
  if (!duplicates) return object.resource === 'rolebindings' && object.name.startsWith('strimzi-cluster-operator');
  return duplicates.some((duplicate) => /^RoleBinding .*\/strimzi-cluster-operator/.test(duplicate));
}

export const duplicateResource: KindWording = {
  what({ duplicates: [first, ...rest] = [] }) {
    if (!first) return 'The manifests define the same object more than once.';
    const others = rest.length > 0 ? ` and ${rest.length} other object${rest.length > 1 ? 's' : ''}` : '';
    return `The Application's manifests define ${first}${others} more than once.`;
  },
  otherwise: ({ duplicates }) =>
    duplicates
      ? 'Argo CD applies only the last copy, so whatever the others say is lost.'
      : 'Depending on the tool, the last copy wins, each run applies them in turn, or the run fails.',
  fixes(scene) {
    const steps = scene.duplicates ? [findCopies(firstParty(scene)), MERGE_COPIES] : [MERGE_COPIES];
    return [...(isStrimzi(scene) ? [STRIMZI_CHART] : []), { title: 'Define each object once', steps }];
  },
};
