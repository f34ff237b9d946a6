import { repair } from '../../../controllers/fixes/operator.js';
import { allFields, mainField, subject } from '../../../controllers/fixes/phrases.js';
import { appliersIn, partiesIn } from '../../../controllers/fixes/scene.js';
import { orFindTrigger } from '../remedies.js';
import type { KindWording } from '../wording.js';

export const flapping: KindWording = {
  what: ({ parties, fields, confidence }) =>
    confidence === 'proven'
      ? `${subject(parties, 'keep')} changing ${mainField(fields)} and changing it back.`
      : `${subject(parties, 'seem')} to keep changing ${mainField(fields)} and changing it back.`,
  otherwise: () => 'Either it has two sources for the value, or it computes the value from something unstable.',
  fixes(scene) {
    const field = allFields(scene.fields);
    const applying = appliersIn(scene).map(([party, tool]) => ({
      title: 'Apply one version of the object',
      steps: [
        { text: `Look for two pipelines, branches or overlays that run ${party.name}, and keep one.` },
        { text: `If there is only one, render ${tool.source(party)} twice, and pin what differs in ${field}.` },
      ],
    }));
    const operating = partiesIn(scene, 'operator').flatMap((party) => [
      {
        title: 'Remove the second source',
        steps: [{ text: `Look for two resources that both make ${party.name} set ${field}, and keep one.` }],
      },
      repair(party, 'work out the final value first, and write it once in a reconcile.'),
    ]);
    return orFindTrigger(scene, [...applying, ...operating]);
  },
};
