import { mainField, namesOf } from '../../../controllers/fixes/phrases.js';
import { firstParty, othersThan } from '../../../controllers/fixes/scene.js';
import { settle } from '../settle.js';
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
