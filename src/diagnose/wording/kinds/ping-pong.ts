import type { Fix, FixStep } from '../../../incident/incident.js';
import { command, kubectl } from '../../code/snippet.js';
import { allFields, mainField, namesOf, subject } from '../../phrases.js';
import type { Scene } from '../../scene.js';
import { partiesIn } from '../../tools/index.js';
import { KEEP_FOREIGN_FIELDS } from '../../tools/operator.js';
import { giveWay, orFindTrigger } from '../remedies.js';
import type { KindWording } from '../wording.js';

/** Where controllers that share this sort of object usually get their overlap from. */
function usualOverlap({ object }: Scene): FixStep | undefined {
  if (object.resource === 'ingresses') {
    return {
      text: 'Give the Ingress an ingressClassName, and have each controller watch only its own class:',
      code: command('kubectl get ingressclasses'),
    };
  }
  if (object.group === '' && object.resource === 'secrets') {
    return {
      text: 'Two resources probably name this Secret as their target. Delete or retarget one.',
      caution: 'Deleting the one that owns the Secret deletes the Secret too, until the other writes it again.',
    };
  }
  return undefined;
}

function oneOwner(scene: Scene): Fix[] {
  const operators = partiesIn(scene, 'operator');
  const field = allFields(scene.fields);
  if (operators.length === 0) return [];
  if (operators.length < scene.parties.length) return operators.flatMap((party) => giveWay(scene, party));
  const steps = [
    { text: `Decide whether ${namesOf(operators, 'or')} owns ${field}.` },
    usualOverlap(scene) ?? {
      text: `Configure the ${operators.length > 2 ? 'others' : 'other'} to skip the object or the field, or to want the same value.`,
    },
    { text: `If there is no such setting, ask its maintainers to ${KEEP_FOREIGN_FIELDS}` },
  ];
  return [{ title: 'Give the field one owner', steps }];
}

/** Shows no value, so it is safe on a Secret. */
function findField({ object }: Scene): FixStep {
  const owners = 'jsonpath={range .metadata.managedFields[*]}{.manager} {.fieldsV1}{"\\n"}{end}{"\\n"}';
  return {
    text: 'Watch which field moves from one manager to the other. If none does, they only share the object.',
    code: kubectl('get', object, { '--watch': true, '--show-managed-fields': true, '-o': owners }),
  };
}

/** Makes one of the parties stop writing the field: first whichever is easiest to change. */
export function settle(scene: Scene): Fix[] {
  const yielding = (['script', 'platform', 'applier'] as const).flatMap((role) => partiesIn(scene, role));
  return orFindTrigger(scene, [...yielding.flatMap((party) => giveWay(scene, party)), ...oneOwner(scene)]);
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
