import { command, pipeline } from '../../controllers/fixes/code/snippet.js';
import type { NamedParty } from '../../controllers/fixes/scene.js';
import { applierOf } from '../../controllers/fixes/scene.js';
import type { FixStep } from '../../model/incident.js';

/** The step that shows where each copy is defined. */
export function findCopies(party: NamedParty): FixStep {
  const rendered = applierOf(party)?.render?.(party);
  if (rendered) return { text: 'Find the copies:', code: pipeline(rendered, command('kubeflap check -')) };
  return {
    text: 'Find the copies: run kubeflap check on the manifests, or on the output of helm template or kustomize build.',
  };
}

export const MERGE_COPIES: FixStep = {
  text: 'Merge them into one, or rename one if both are wanted.',
  caution: 'The last copy is the one in effect now. Keep its content unless you mean to change the object.',
};
