import { repair } from '../../../controllers/fixes/operator.js';
import { appliersIn, partiesIn } from '../../../controllers/fixes/scene.js';
import { clearDiff } from '../remedies.js';
import type { CauseWording } from '../wording.js';

const ADVICE =
  'compare only the fields it sets, since the API server adds defaults to the rest, and skip the write when they match.';

export const noOp: CauseWording = {
  why: () => 'the writes change nothing, yet each one passes through admission and into the audit log',
  fixes: (scene) => [
    ...appliersIn(scene).map(([party, tool]) => clearDiff(party, tool)),
    ...partiesIn(scene, 'operator').map((party) => repair(party, ADVICE)),
  ],
};
