import { kubectl } from '../../../controllers/fixes/code/snippet.js';
import { mainField, subject } from '../../../controllers/fixes/phrases.js';
import type { Scene } from '../../../controllers/fixes/scene.js';
import type { FixStep } from '../../../model/incident.js';
import { settle } from '../settle.js';
import type { KindWording } from '../wording.js';

/** Shows no value, so it is safe on a Secret. */
function findField({ object }: Scene): FixStep {
  // With a range in JSONPath, kubectl's watch ends at the first change.
  const owners = 'go-template={{range .metadata.managedFields}}{{println .manager .fieldsV1}}{{end}}{{println}}';
  return {
    text: 'Find the field: watch which one changes hands, or comes and goes. If none does, this may be harmless.',
    code: kubectl('get', object, { '--watch': true, '--show-managed-fields': true, '-o': owners }),
  };
}

export const pingPong: KindWording = {
  what: ({ parties, fields, confidence }) =>
    confidence === 'proven'
      ? `${subject(parties, 'keep')} undoing each other's changes to ${mainField(fields)}.`
      : `${subject(parties, 'keep')} writing ${fields.length > 0 ? `${mainField(fields)} ` : ''}in turn, which looks like a fight.`,
  otherwise: ({ fields, confidence }) => {
    if (confidence === 'proven') return 'Each wants its own value, so it will not settle by itself.';
    return fields.length > 0
      ? 'The log does not show what was stored.'
      : 'The log does not show which field they change.';
  },
  fixes(scene) {
    const fixes = settle(scene);
    if (scene.fields.length > 0) return fixes;
    return fixes.map((fix, i) => (i > 0 ? fix : { ...fix, steps: [findField(scene), ...fix.steps] }));
  },
};
