import { SECOND } from '../../base/time.js';
import { hasTrait, isCommandLine, isPerson } from '../../controllers/recognise.js';
import type { FieldPath } from '../../kubernetes/path.js';
import type { Context } from '../context.js';
import { ABSENT } from '../move.js';
import { count, fillsWindow, gaps, median } from '../series.js';
import { partiesIn } from '../turns.js';
import type { FieldTurn } from './contest.js';

const EXTRA_ROUNDS_WITHOUT_REVERSALS = 3;
const EXTRA_ROUNDS_ON_A_LEASE = 5;
// Two controllers may both stamp the time on an object; they fight only if each stamp wakes the other.
const TIMESTAMP_ROUND = 15 * SECOND;
const REQUEST_WORD =
  /(refresh|reconcile|(force-?|re)sync|restart|trigger|request(ed)?|operation|rotate|retry|renew|rolling-update|hydrate)([-_]?(at|now))?$/i;

/** Whether two or more parties undo each other. `turns` are their moves on the field, ending with the latest. */
export function isPingPong(path: FieldPath, turns: readonly FieldTurn[], { settings, object }: Context): boolean {
  const latest = turns.at(-1) as FieldTurn;
  const windows = settings.thresholds.rounds;
  if (!isTakeover(latest) || isHandOff(path, turns)) return false;

  if (turns.every(({ step }) => step.writer.mode === 'scale')) {
    // Autoscalers that share a range return to old values too, but none insists on one value against the other.
    const insists = turns.every(({ party, after }) => party !== latest.party || after === latest.after);
    return (
      insists &&
      fillsWindow(
        roundsOf(turns, ({ after, previous }) => after === previous?.before),
        windows,
      )
    );
  }
  if (object.id.resource === 'leases') {
    // A lock that is released between holders is working as meant.
    const isSeized = turns.every(({ after }) => after !== ABSENT && after !== '""');
    return isSeized && latest.isReversal && fillsWindow(roundsOf(turns), windows, EXTRA_ROUNDS_ON_A_LEASE);
  }
  if (latest.isReversal)
    return fillsWindow(
      roundsOf(turns, ({ isReversal }) => isReversal),
      windows,
    );

  // Each side overwrites the other with a value of its own making, such as a new certificate.
  const rounds = roundsOf(turns);
  const isStamp = latest.likeness === 'timestamp-only';
  const isCounter = !isStamp && /^"?\d+"?$/.test(latest.after);
  return (
    !isCounter &&
    !turns.some(({ isReversal, party }) => isReversal || isCommandLine(party)) &&
    count(turns, isTakeover) >= 0.8 * turns.length &&
    (!isStamp || median(gaps(rounds)) <= TIMESTAMP_ROUND) &&
    fillsWindow(rounds, windows, EXTRA_ROUNDS_WITHOUT_REVERSALS)
  );
}

function isTakeover({ party, previous }: FieldTurn): boolean {
  return previous !== undefined && previous.party !== party;
}

/** When the latest party took the field over, going by the turns that count. */
function roundsOf(turns: readonly FieldTurn[], counts?: (turn: FieldTurn) => boolean): number[] {
  const { party } = turns.at(-1) as FieldTurn;
  const rounds: number[] = [];
  for (const turn of turns) {
    if (turn.party === party && isTakeover(turn) && (!counts || counts(turn))) rounds.push(turn.time);
  }
  return rounds;
}

/** A request that one party files, and the other acknowledges by removing it. */
function isHandOff(path: FieldPath, turns: readonly FieldTurn[]): boolean {
  const clearers = partiesIn(turns.filter(({ after }) => after === ABSENT));
  if (clearers.length === 0) return false;
  const askers = partiesIn(turns.filter(({ after }) => after !== ABSENT));
  if (clearers.some((party) => askers.includes(party))) return false;
  const isEverNew = turns.every(({ after, isReversal }) => after === ABSENT || !isReversal);
  if (isEverNew && clearers.every((party) => isPerson(party) && !party.mode.endsWith('-apply'))) return true;
  if (path.length !== 3 || path[1] !== 'annotations') return false;
  // A manifest that holds a request files it again after each acknowledgement, for ever.
  if (askers.some(({ mode }) => mode.endsWith('-apply'))) return false;
  const isDriftCorrection = clearers.some(({ manager }) => hasTrait(manager, 'applies'));
  return REQUEST_WORD.test(String(path[2])) || (askers.every(isCommandLine) && !isDriftCorrection);
}
