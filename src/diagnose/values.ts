import type { FieldEvidence, Move } from '../detect/move.js';
import { countBy } from '../detect/series.js';
import type { Step } from '../detect/step.js';
import type { FieldValue } from '../model/incident.js';

const LETTERS = 'ABCD';
const EVER_NEW = '*';

export interface LabelledField {
  values: FieldValue[];
  labelOf(step: Step): string | undefined;
}

/** Gives a letter to each value that recurs. Values that never do are shown as one, by the latest. */
export function labelValues({ moves, kept }: FieldEvidence, actorOf: (step: Step) => number): LabelledField {
  const counts = countBy(moves, ({ after }) => after);
  const isFew = counts.size <= 2;
  const lettered = [...counts]
    .filter(([, count]) => isFew || count > 1)
    .slice(0, LETTERS.length)
    .map(([after]) => after);
  const labelOfMove = ({ after }: Move): string => LETTERS[lettered.indexOf(after)] ?? EVER_NEW;

  const values = [...new Set(moves.map(labelOfMove))]
    .sort((a, b) => Number(a === EVER_NEW) - Number(b === EVER_NEW))
    .map((label): FieldValue => {
      const own = moves.filter((move) => labelOfMove(move) === label);
      const { text } = own.at(-1) as Move;
      return {
        label,
        text: label === EVER_NEW && own.length > 1 ? `different each time, lately ${text}` : text,
        setBy: [...new Set(own.map(({ step }) => actorOf(step)))].filter((index) => index >= 0).sort(),
      };
    });
  if (kept !== undefined)
    values.push({
      label: LETTERS[lettered.length] ?? 'E',
      text: `${kept}, which the server stores instead`,
      setBy: [],
    });
  return {
    values,
    labelOf: (step) => {
      const move = moves.find((candidate) => candidate.step === step);
      // Only the latest moves are kept, but where no value recurs every change brought a new one.
      if (move) return labelOfMove(move);
      return lettered.length === 0 && step.outcome === 'changed' ? EVER_NEW : undefined;
    },
  };
}
