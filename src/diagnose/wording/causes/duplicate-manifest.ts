import type { Fix, FixStep } from '../../../incident/incident.js';
import { command, pipeline } from '../../code/snippet.js';
import { firstParty, type NamedParty } from '../../scene.js';
import { applierOf } from '../../tools/index.js';
import { repair } from '../../tools/operator.js';
import type { CauseWording } from '../wording.js';

/** The step that shows where each copy is defined. */
export function findCopies(party: NamedParty): FixStep {
  const rendered = applierOf(party)?.render?.(party);
  if (rendered) return { text: 'Find the copies:', code: pipeline(rendered, command('kubeflap check -')) };
  return { text: 'Find the copies: run kubeflap check on the rendered manifests.' };
}

export const MERGE_COPIES: FixStep = {
  text: 'Merge them into one, or rename one if both are wanted.',
  caution: 'The last copy is the one in effect now. Keep its content unless you mean to change the object.',
};

export const duplicateManifest: CauseWording = {
  why: () => 'the manifests define the object twice, so every run applies one version and then the other',
  fixes(scene): Fix[] {
    const party = firstParty(scene);
    if (!applierOf(party)) return [repair(party, 'build each object once in a reconcile, and write it once.')];
    return [{ title: 'Define the object once', steps: [findCopies(party), MERGE_COPIES] }];
  },
};
