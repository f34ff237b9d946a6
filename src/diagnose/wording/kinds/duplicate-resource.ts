import type { Fix } from '../../../incident/incident.js';
import { listOf } from '../../phrases.js';
import { firstParty, type Scene } from '../../scene.js';
import { findCopies, MERGE_COPIES } from '../causes/duplicate-manifest.js';
import type { KindWording } from '../wording.js';

/** From a log, the object is the Argo CD Application that warns of its duplicates. From `check`, the duplicate itself. */
function isArgoWarning({ object, parties }: Scene): boolean {
  return object.group === 'argoproj.io' && object.resource === 'applications' && parties.some((p) => p.username);
}

function strimziChart({ duplicates = [] }: Scene): Fix[] {
  if (!duplicates.some((duplicate) => /^RoleBinding .*\/strimzi-cluster-operator/.test(duplicate))) return [];
  const step = {
    text: 'Take the release namespace out of watchNamespaces, or upgrade the chart: 0.51.0 no longer renders these RoleBindings twice.',
    caution: 'That setting is the known source of these duplicates; check that you have it.',
  };
  return [{ title: 'With the Strimzi chart: do not list its own namespace', steps: [step] }];
}

export const duplicateResource: KindWording = {
  what: (scene) =>
    isArgoWarning(scene) && scene.duplicates?.length
      ? `The Application's manifests define ${listOf(scene.duplicates)} more than once.`
      : 'The manifests define the same object more than once.',
  otherwise: (scene) =>
    isArgoWarning(scene)
      ? 'Argo CD applies only the last copy, so whatever the others say is lost.'
      : 'Depending on the tool, the last copy wins, each run applies them in turn, or the run fails.',
  fixes(scene) {
    const { name, namespace } = scene.object;
    const find =
      isArgoWarning(scene) && findCopies({ ...firstParty(scene), owner: { tool: 'argocd', name, namespace } });
    return [
      ...strimziChart(scene),
      { title: 'Define each object once', steps: find ? [find, MERGE_COPIES] : [MERGE_COPIES] },
    ];
  },
};
