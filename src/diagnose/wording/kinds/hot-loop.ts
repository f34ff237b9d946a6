import { repair } from '../../../controllers/fixes/operator.js';
import { mainField, subject } from '../../../controllers/fixes/phrases.js';
import { appliersIn, partiesIn } from '../../../controllers/fixes/scene.js';
import { clearDiff, orFindTrigger } from '../remedies.js';
import type { KindWording } from '../wording.js';

const ADVICE = 'skip the write when nothing differs, and do not let its own write trigger the next reconcile.';

export const hotLoop: KindWording = {
  what: ({ parties, fields }) =>
    `${subject(parties, 'keep')} rewriting ${mainField(fields, 'the object')} at a high rate.`,
  otherwise: ({ confidence }) =>
    confidence === 'proven'
      ? 'It never settles, as when a controller reacts to its own writes.'
      : 'That looks like a controller reacting to its own writes, but the log does not show what changes.',
  fixes: (scene) =>
    orFindTrigger(scene, [
      ...appliersIn(scene).map(([party, tool]) => clearDiff(party, tool)),
      ...partiesIn(scene, 'operator').map((party) => repair(party, ADVICE)),
    ]),
};
