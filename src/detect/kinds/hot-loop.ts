import { isCommandLine, isControlPlane } from '../../kubernetes/actor.js';
import { diff, type FieldChange } from '../../kubernetes/diff.js';
import { canonicalText } from '../../kubernetes/json.js';
import { formatPath } from '../../kubernetes/path.js';
import { previewAgainst } from '../../kubernetes/preview.js';
import { parseSealed } from '../../kubernetes/sealed.js';
import { formatDuration, HOUR } from '../../time.js';
import type { Context, Details, Detector, Finding } from '../finding.js';
import { type FieldEvidence, isFollower, type Move, toMove } from '../move.js';
import { recall, remember } from '../objects.js';
import { gaps, median, pushBounded, setBounded, share } from '../series.js';
import { laneOf, type Step, withoutPod } from '../step.js';
import { extendStreak, isSustained, recentGaps, type Streak } from '../streak.js';
import { requestedBody } from '../view.js';
import { webhookOver } from './webhook.js';

const NAME = 'hot-loop';
const WRITERS = 8;
const FIELDS = 16;
const MOVES_PER_FIELD = 12;
// A webhook that undoes a reconciler's write is a fight at any pace, and Argo CD backs off to twelve tries an hour.
const OVERRULED_PER_HOUR = 10;

interface Loop {
  streak?: Streak;
  fields: Map<string, FieldEvidence>;
  overruled: Step[];
}
type Loops = Map<string, Loop>;

/** Finds one actor that writes at a high rate and achieves nothing. */
export const hotLoop: Detector = {
  name: NAME,
  observe(context: Context): Finding | undefined {
    const { object, step, settings } = context;
    if (!step.sight || step.verb === 'create' || object.id.resource === 'leases') return undefined;
    if (isControlPlane(step.writer) && !step.mutated) return undefined;
    const key = laneOf(step);
    const loop: Loop = recall<Loops>(object, NAME)?.get(key) ?? { fields: new Map(), overruled: [] };
    if (!recordFutileChanges(loop, context)) {
      recall<Loops>(object, NAME)?.delete(key);
      return undefined;
    }
    setBounded(
      remember<Loops>(object, NAME, () => new Map()),
      key,
      loop,
      WRITERS,
    );
    loop.streak = extendStreak(loop.streak, step);

    if (isSustained(loop.streak, settings.thresholds.hotLoop)) {
      const periods = recentGaps(loop.streak);
      return mayBeLock(loop.streak.steps, periods, context)
        ? undefined
        : toFinding(loop, loop.streak.steps, periods, context);
    }
    if (!isOverruledAgainAndAgain(loop, context)) return undefined;
    return toFinding(loop, loop.overruled, gaps(loop.overruled.map(({ time }) => time)), context);
  },
};

/** False if the write made progress, or went back to an earlier value, which is another detector's matter. */
function recordFutileChanges(loop: Loop, { changes, step }: Context): boolean {
  const telling = changes.filter(({ path }) => !isFollower(path));
  if (telling.length > FIELDS || (telling.length === 0 && changes.length > 0 && step.onStatus)) return false;
  for (const change of telling.length > 0 ? telling : changes) {
    if (change.before === undefined || change.after === undefined) return false;
    const move = toMove(change, step);
    const path = formatPath(change.path);
    const field = loop.fields.get(path) ?? { path: change.path, moves: [] };
    const isFutile =
      move.likeness === 'timestamp-only' ||
      (isRegenerated(change) && !field.moves.some(({ after }) => after === move.after));
    if (!isFutile || (!loop.fields.has(path) && loop.fields.size >= FIELDS)) return false;
    pushBounded(field.moves, move, MOVES_PER_FIELD);
    loop.fields.set(path, field);
  }
  return true;
}

/** A value replaced by another like it. A number that moves on in a status or in data is progress or a checkpoint. */
function isRegenerated({ path, before, after }: FieldChange): boolean {
  const [old, current] = [canonicalText(before), canonicalText(after)];
  const isCounter = !parseSealed(after) && old.replace(/\d+/g, '0') === current.replace(/\d+/g, '0');
  if (isCounter) return path.includes('metadata');
  return path[0] === 'status' ? old.length === current.length : Math.abs(old.length - current.length) <= old.length / 2;
}

/** Old clients renew a leader lock in a ConfigMap or Endpoints every two seconds, which only a body would show. */
function mayBeLock(steps: readonly Step[], periods: number[], { object, step }: Context): boolean {
  if (step.sight !== 'none' || step.verb !== 'update' || !['configmaps', 'endpoints'].includes(object.id.resource))
    return false;
  if (/leader|election|\block\b/i.test(`${object.id.name} ${step.writer.userAgent}`)) return true;
  const period = median(periods);
  return period > 1700 && period < 2600 && steps.every(({ stored }) => stored);
}

/** What a write that stored nothing asked for in vain. */
function refusedChanges({ write, isIgnoredField }: Context): FieldChange[] {
  if (!write.response || write.request === undefined || write.mode === 'scale') return [];
  const onStatus = write.subresource === 'status';
  return diff(write.response, requestedBody(write.response, write)).filter(
    ({ path }) => (path[0] === 'status') === onStatus && !isFollower(path) && !isIgnoredField(formatPath(path)),
  );
}

function isOverruledAgainAndAgain(loop: Loop, context: Context): boolean {
  const { step, write } = context;
  if (!step.mutated || step.outcome !== 'no-op' || isCommandLine(step.writer)) return false;
  if (!refusedChanges(context).some(({ path, after }) => after !== undefined && webhookOver(write, path))) return false;
  loop.overruled = [...loop.overruled.filter(({ time }) => step.time - time <= HOUR), step].slice(
    -2 * OVERRULED_PER_HOUR,
  );
  return loop.overruled.length >= OVERRULED_PER_HOUR;
}

function toFinding(loop: Loop, steps: Step[], periods: number[], context: Context): Finding {
  const { step, write } = context;
  const latest = steps.slice(-20);
  const since = (latest[0] as Step).time;
  const moving = [...loop.fields.values()].filter(
    ({ moves }) => moves.filter((move) => move.step.time >= since).length >= 3,
  );
  const isBlind = step.sight === 'none';
  const noOps = moving.length === 0 && (!isBlind || share(latest, ({ stored }) => !stored) >= 0.9);
  const candidates = noOps ? refusedChanges(context).map((change) => toRefusedField(change, step)) : moving;
  const patched = candidates.filter(({ path }) => webhookOver(write, path));
  const showsPatch = write.mutations?.some(({ pointers }) => pointers.length > 0) && write.response;
  const details: Details = { noOps, notes: isBlind ? describeBlind(latest, periods) : [] };
  if (share(latest, ({ mutated }) => mutated) >= 0.5) {
    details.webhook = showsPatch ? patched[0] && webhookOver(write, patched[0].path) : write.mutations?.[0];
  }
  return {
    kind: 'hot-loop',
    proven: step.sight === 'response' || (step.sight === 'request' && !noOps),
    onStatus: step.onStatus || (moving.length > 0 && moving.every(({ path }) => path[0] === 'status')),
    parties: [withoutPod(step.writer)],
    steps,
    periods,
    fields: (patched.length > 0 ? patched : candidates).map(({ path, moves, kept }) => ({
      path,
      moves: moves.slice(),
      kept,
    })),
    details,
  };
}

function toRefusedField(change: FieldChange, step: Step): FieldEvidence {
  const move: Move = toMove(change, step);
  return { path: change.path, moves: [move], kept: previewAgainst(change.before, change.after) };
}

function describeBlind(steps: readonly Step[], periods: number[]): string[] {
  const notes = [
    `It writes every ${formatDuration(median(periods))}. The log has no bodies for these writes, so it does not show what they change.`,
  ];
  const idle = steps.filter(({ stored }) => !stored).length;
  if (idle > 0)
    notes.push(
      `${idle} of the last ${steps.length} updates repeat the resourceVersion of the one before, which therefore stored nothing.`,
    );
  return notes;
}
