import { command } from '../../../controllers/fixes/code/snippet.js';
import { repair } from '../../../controllers/fixes/operator.js';
import { subject } from '../../../controllers/fixes/phrases.js';
import { firstParty } from '../../../controllers/fixes/scene.js';
import { findTrigger } from '../remedies.js';
import type { KindWording } from '../wording.js';

const ADVICE = "derive each child's name from its owner, or find the existing children by owner before creating one.";

export const createStorm: KindWording = {
  what: ({ parties, children }) =>
    `${subject(parties, 'keep')} creating ${children?.resource ?? 'objects'} for one owner, and they pile up.`,
  otherwise: () => 'It probably does not recognise those it has already made, or they fail and are replaced.',
  fixes(scene) {
    const party = firstParty(scene);
    const { children, object } = scene;
    const cure = party.tool.role === 'operator' ? repair(party, ADVICE) : findTrigger(scene);
    const columns =
      'custom-columns=NAME:.metadata.name,OWNER:.metadata.ownerReferences[0].name,CREATED:.metadata.creationTimestamp';
    const cleanUp = {
      text: `Once it has stopped, list the children and delete the surplus${children ? ` (up to ${children.count}):` : '.'}`,
      code:
        children &&
        command('kubectl get', [children.resource], {
          '-n': object.namespace,
          '-A': !object.namespace || undefined,
          '-o': columns,
        }),
      caution: 'Some may be in use or hold data.',
    };
    return [{ ...cure, steps: [...cure.steps, cleanUp] }];
  },
};
