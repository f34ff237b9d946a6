import type { Episode } from '../../detect/episode.js';
import type { Likeness } from '../../detect/move.js';
import { share } from '../../detect/series.js';

const MOSTLY = 0.8;

export function byLikeness(likeness: Likeness): (episode: Episode) => boolean {
  return ({ kind, fields }) => {
    if (kind !== 'ping-pong' && kind !== 'flapping' && kind !== 'hot-loop') return false;
    const moves = [...fields.values()].flatMap((field) => field.moves);
    return share(moves, (move) => move.likeness === likeness) >= MOSTLY;
  };
}

export function regeneratedValue({ kind, fields, details }: Episode): boolean {
  if ((kind !== 'ping-pong' && kind !== 'hot-loop') || details.noOps) return false;
  return [...fields.values()].some(
    ({ moves }) => new Set(moves.map(({ after }) => after)).size >= MOSTLY * moves.length,
  );
}

export function noOp({ details }: Episode): boolean {
  return details.noOps === true;
}
