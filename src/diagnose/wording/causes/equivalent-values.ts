import { allFields } from '../../../controllers/fixes/phrases.js';
import { correctValues } from '../remedies.js';
import type { CauseWording } from '../wording.js';

export const equivalentValues: CauseWording = {
  why: () => 'the values mean the same and are only spelled differently, like 2000m and 2, or empty and absent',
  fixes: (scene) =>
    correctValues(
      scene,
      'Spell the value as the cluster stores it',
      (source) => `In ${source}, write ${allFields(scene.fields)} exactly as kubectl get shows it; omit it if empty.`,
      'compare by meaning (in Go, equality.Semantic.DeepEqual), and skip the write when nothing differs.',
    ),
};
