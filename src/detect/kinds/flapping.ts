import { HOUR, MINUTE, SECOND } from '../../base/time.js';
import { isAutoscaler } from '../../controllers/recognise.js';
import { type FieldPath, formatPath } from '../../kubernetes/path.js';
import type { Context } from '../context.js';
import { comesInPairs } from '../move.js';
import { fillsWindow, gaps, latestGaps, median, share } from '../series.js';
import type { FieldTurn } from './contest.js';

// One writer has better excuses than two, so it needs more rounds than the configured windows ask for.
const EXTRA_ROUNDS = { plain: 1, switch: 7, status: 7, slowStatus: 15 };

// Fields that exist to be switched back and forth.
const SWITCH =
  /^\.spec\.(replicas|(min|max)Replica(s|Count)|suspend|paused|unschedulable|selector|holderIdentity)\b|weight/i;
const DERIVED_RESOURCES = new Set(['endpoints', 'endpointslices']);
const MOST_VALUES_OF_A_FLAP = 3;

/** Whether one writer keeps undoing itself. `turns` are its moves on the field, ending with the latest. */
export function isFlapping(path: FieldPath, turns: readonly FieldTurn[], { settings, object }: Context): boolean {
  const latest = turns.at(-1) as FieldTurn;
  const windows = settings.thresholds.rounds;
  const onStatus = path[0] === 'status';
  if (latest.likeness === 'order-only' || latest.likeness === 'equivalent-values') {
    // Nobody means such a change, so each one after the first is a round, whether or not the order recurs.
    const pointless = turns.filter(({ likeness }) => likeness === latest.likeness);
    const rounds = pointless.slice(1).map(({ time }) => time);
    return pointless.length >= turns.length / 2 && fillsWindow(rounds, windows, onStatus ? EXTRA_ROUNDS.status : 0);
  }
  if (!latest.isReversal || latest.step.writer.mode === 'scale' || DERIVED_RESOURCES.has(object.id.resource))
    return false;

  const rounds = turns
    .filter(
      ({ isReversal, after, party, previous }) =>
        isReversal && after === latest.after && previous?.party.username === party.username,
    )
    .map(({ time }) => time);
  const period = median(gaps(rounds));
  if (onStatus) return isStatusLoop(turns, period, (extra) => fillsWindow(rounds, windows, extra));
  if (latest.step.writer.mode.endsWith('-apply') && comesInPairs(turns)) return fillsWindow(rounds, windows);
  // A lock, an allocation or a finalizer that is taken and given back reports on work, as a status does.
  const isTakenAndReleased =
    share(turns, ({ isReversal }) => isReversal) < 0.6 || (path[1] === 'finalizers' && comesInPairs(turns));
  if (isTakenAndReleased) return isStatusLoop(turns, period, (extra) => fillsWindow(rounds, windows, extra));
  // Changes that are hours apart follow a schedule.
  if (period > 2 * HOUR || isAutoscaler(latest.party)) return false;
  const isRamp =
    new Set(turns.filter(({ isReversal }) => isReversal).map(({ after }) => after)).size > MOST_VALUES_OF_A_FLAP;
  if (isRamp && path.at(-1) === 'replicas') return false;
  const isSwitch = isRamp || SWITCH.test(formatPath(path)) || /weight/i.test(latest.text);
  return fillsWindow(rounds, windows, isSwitch ? EXTRA_ROUNDS.switch : EXTRA_ROUNDS.plain);
}

/**
 * A status reports on something else, so it may come and go. It is a loop when it turns over in seconds, or
 * alternates like clockwork instead of resting in one value and leaving it briefly for each reconcile.
 */
function isStatusLoop(turns: readonly FieldTurn[], period: number, hasRounds: (extra: number) => boolean): boolean {
  const isCount = turns.some(({ after }) => /^\d+$/.test(after));
  if (period <= 5 * SECOND) return hasRounds(isCount ? EXTRA_ROUNDS.slowStatus : EXTRA_ROUNDS.status);
  if (isCount || period > 5 * MINUTE) return false;
  const stays = latestGaps(turns);
  const typical = median(stays);
  return share(stays, (stay) => stay > typical / 2 && stay < typical * 2) >= 0.9 && hasRounds(EXTRA_ROUNDS.slowStatus);
}
