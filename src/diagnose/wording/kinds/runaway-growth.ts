import { kubectl } from '../../../controllers/fixes/code/snippet.js';
import { repair } from '../../../controllers/fixes/operator.js';
import { mainField, subject } from '../../../controllers/fixes/phrases.js';
import { firstParty } from '../../../controllers/fixes/scene.js';
import type { KindWording } from '../wording.js';

export const runawayGrowth: KindWording = {
  what: ({ parties, fields }) => `${subject(parties, 'make')} ${mainField(fields)} longer with every write.`,
  otherwise: () => 'Once the object reaches the size limit, about 1.5 MB, writes to it will fail.',
  fixes(scene) {
    const party = firstParty(scene);
    const cure =
      party.tool.role === 'operator'
        ? repair(party, 'set the value instead of appending to the live one, or add an entry only when it is missing.')
        : {
            title: 'Stop the appending',
            steps: [
              { text: `Find what appends on each write by ${party.name}: its own patch, or a mutating webhook.` },
            ],
          };
    const trim = { text: 'Then remove the surplus:', code: kubectl('edit', scene.object) };
    return [{ ...cure, steps: [...cure.steps, trim] }];
  },
};
