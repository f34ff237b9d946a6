import { allFields } from '../../../controllers/fixes/phrases.js';
import { correctValues } from '../remedies.js';
import { settle } from '../settle.js';
import type { CauseWording } from '../wording.js';

export const regeneratedValue: CauseWording = {
  why: () => 'the value is generated anew on every pass, so whatever has read it is soon out of date',
  fixes(scene) {
    // Where two sides generate it, pinning one side's value would not end the fight.
    if (scene.kind === 'ping-pong') return settle(scene);
    return correctValues(
      scene,
      'Pin the generated value',
      (source) =>
        `In ${source}, take ${allFields(scene.fields)} from a fixed value or an existing Secret. Helm's randAlphaNum and genCA give a new one on each render.`,
      'read the stored value first, and generate one only when it is missing or about to expire.',
    );
  },
};
