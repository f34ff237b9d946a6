import { allFields } from '../../../controllers/fixes/phrases.js';
import { correctValues } from '../remedies.js';
import type { CauseWording } from '../wording.js';

const CONDITION_ADVICE =
  "move a condition's times only when its status changes (in Go, meta.SetStatusCondition), and skip the write when nothing else differs.";
const GENERAL_ADVICE =
  'write the time only together with a real change, and do not reconcile on its own updates (in Go, GenerationChangedPredicate).';

export const timestampOnly: CauseWording = {
  why: () => 'only a timestamp changes, and each such write can wake the writer for the next',
  fixes: (scene) =>
    correctValues(
      scene,
      'Stop rendering the current time',
      (source) => `In ${source}, drop the time from ${allFields(scene.fields)}, or use a checksum of the content.`,
      scene.fields.some((path) => path.includes('conditions')) ? CONDITION_ADVICE : GENERAL_ADVICE,
    ),
};
