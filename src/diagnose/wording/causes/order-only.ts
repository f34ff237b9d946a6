import { allFields } from '../../../controllers/fixes/phrases.js';
import { correctValues } from '../remedies.js';
import type { CauseWording } from '../wording.js';

export const orderOnly: CauseWording = {
  why: () => 'only the order differs, but each new order is stored and sent to every watcher',
  fixes: (scene) =>
    correctValues(
      scene,
      'Give the items a fixed order',
      (source) => `In ${source}, put ${allFields(scene.fields)} in the live order, and sort what a template generates.`,
      'sort the items before comparing and writing them. Iterating over a map or set is the usual source.',
    ),
};
