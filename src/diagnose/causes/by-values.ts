import type { Episode } from '../../detect/episode.js';
import type { Likeness, Move } from '../../detect/move.js';
import { share } from '../../detect/series.js';
import { isWriteOf, type Writer } from '../../detect/step.js';

const MOSTLY = 0.8;

export function byLikeness(likeness: Likeness): (episode: Episode) => boolean {
  return ({ kind, fields }) => {
    if (kind !== 'ping-pong' && kind !== 'flapping' && kind !== 'hot-loop') return false;
    const moves = [...fields.values()].flatMap((field) => field.moves);
    return share(moves, (move) => move.likeness === likeness) >= MOSTLY;
  };
}

export function regeneratedValue({ kind, fields, details, parties }: Episode): boolean {
  if ((kind !== 'ping-pong' && kind !== 'hot-loop') || details.noOps) return false;
  const neverRepeats = (party: Writer, moves: readonly Move[]): boolean => {
    const values = moves.filter(({ step }) => isWriteOf(party, step.writer)).map(({ after }) => after);
    // An autoscaler's numbers differ too, and are not made up.
    return (
      values.length >= 3 &&
      new Set(values).size >= MOSTLY * values.length &&
      !values.every((value) => /^\d+$/.test(value))
    );
  };
  return (
    fields.size > 0 && [...fields.values()].every(({ moves }) => parties.some((party) => neverRepeats(party, moves)))
  );
}

export function noOp({ details }: Episode): boolean {
  return details.noOps === true;
}
