import { allFields, mainField, namesOf } from '../../controllers/fixes/phrases.js';
import { applierOf, firstParty, othersThan } from '../../controllers/fixes/scene.js';
import { settle } from '../remedies/settle.js';
import type { KindWording } from '../wording.js';

export const willFight: KindWording = {
  what(scene) {
    const first = firstParty(scene);
    const rivals = first.tool.role === 'applier' ? othersThan(scene, first) : scene.parties;
    return `Applying this manifest will start a fight with ${namesOf(rivals)} over ${mainField(scene.fields, 'the object')}.`;
  },
  otherwise: () => 'The live value is theirs and differs, so each side will put its own back.',
  fixes: settle,
};

export const drift: KindWording = {
  what: ({ fields }) => `The live object differs from the manifest at ${mainField(fields)}.`,
  otherwise: () => "The next apply will set the manifest's value.",
  fixes(scene) {
    const party = firstParty(scene);
    const source = applierOf(party)?.source(party) ?? 'the manifest';
    const apply = { text: 'Apply it the way you usually do.', caution: 'That overwrites the live value.' };
    return [
      { title: 'If the manifest is right, apply it', steps: [apply] },
      {
        title: 'If the live value is right, keep it',
        steps: [{ text: `Copy ${allFields(scene.fields)} into ${source}.` }],
      },
    ];
  },
};
