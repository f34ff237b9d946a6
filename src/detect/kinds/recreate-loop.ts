import { MINUTE, SECOND } from '../../base/time.js';
import { hookMarks } from '../../controllers/marks.js';
import { isCommandLine, isPerson } from '../../controllers/recognise.js';
import { builtInController, isControlPlane, programOf } from '../../kubernetes/actor.js';
import { type Context, neighbourOf, ownerOf } from '../context.js';
import type { Detector, Finding } from '../finding.js';
import { recall, remember, spentUntil } from '../objects.js';
import { countBy, fillsWindow, latestGaps, median, pushBounded, startOfRun } from '../series.js';
import { listOf, optional, record } from '../state/codec.js';
import { STEP } from '../state/records.js';
import { type Step, type Writer, withoutPod } from '../step.js';

const NAME = 'recreate-loop';
const ROUNDS = 24;
// A controller may replace its own object; it is looping when it does so again and again within seconds.
const OWN_LOOP = { extraRounds: 7, period: 15 * SECOND };

// Pods are made to be replaced, as when their nodes are drained.
const EXTRA_ROUNDS_FOR_A_POD = 3;

interface Round {
  deleted: Step;
  created: Step;
}

interface Lifecycle {
  /** The first delete since the last create. A later one, such as the kubelet's, only completes it. */
  deleted?: Step;
  ownerUid?: string;
  rounds: Round[];
}

const MEMORY = record<Lifecycle>({
  deleted: ['deleted', optional(STEP)],
  ownerUid: 'ownerUid',
  rounds: ['rounds', listOf(record<Round>({ deleted: ['deleted', STEP], created: ['created', STEP] }))],
});

/** Finds a name that is deleted and created again and again. */
export const recreateLoop: Detector = {
  name: NAME,
  memory: { [NAME]: MEMORY },
  observe(context: Context): Finding | undefined {
    const { object, step, write } = context;
    if (step.outcome === 'rejected' || step.outcome === 'dry-run') return undefined;
    if (step.verb === 'delete' || write.subresource === 'eviction') {
      const lifecycle = remember<Lifecycle>(object, NAME, () => ({ rounds: [] }));
      lifecycle.deleted ??= step;
      lifecycle.ownerUid = object.parents[0]?.uid;
      return undefined;
    }
    if (step.verb !== 'create') return undefined;
    const deleted = recall<Lifecycle>(object, NAME)?.deleted ?? deletedWithCollection(context);
    if (!deleted) return undefined;
    const lifecycle = remember<Lifecycle>(object, NAME, () => ({ rounds: [] }));
    const round = { deleted, created: step };
    lifecycle.deleted = undefined;
    if (isIntended(round, lifecycle, context)) return undefined;
    pushBounded(lifecycle.rounds, round, ROUNDS);
    return judge(
      lifecycle.rounds.filter((earlier) => earlier.deleted.time > spentUntil(object, NAME)),
      context,
    );
  },
};

/** The name existed and could be created again, so the latest delete of its collection took it. */
function deletedWithCollection(context: Context): Step | undefined {
  const lastSeen = context.object.recent.at(-2);
  const cleared = lastSeen && neighbourOf(context, '')?.clearedBy;
  return cleared && cleared.time >= lastSeen.time ? cleared : undefined;
}

function isIntended({ deleted, created }: Round, { ownerUid }: Lifecycle, context: Context): boolean {
  const { object } = context;
  if (hookMarks(object.view.body).length > 0) return true;
  const deleter = deleted.writer;
  if (isPerson(deleter)) return true;
  // Kubernetes tidies up after a pipeline's run, and restores its own objects.
  if (isControlPlane(deleter) && (isCommandLine(created.writer) || isControlPlane(created.writer))) return true;
  const bornAt =
    object.recent.findLast((step) => step.verb === 'create' && step.stored && step.time < deleted.time)?.time ?? 0;
  // A pod is replaced so that it takes up a change of its workload.
  if (
    object.id.resource === 'pods' &&
    ownerOf(context)?.recent.some(({ stored, onStatus, time }) => stored && !onStatus && time > bornAt)
  )
    return true;
  if (builtInController(deleter) !== 'generic-garbage-collector') return false;
  // The object only went with its owner. One whose owner cannot be found is collected at once.
  return ownerUid ? ownerUid !== object.parents[0]?.uid : deleted.time - bornAt > MINUTE;
}

function isSameProgram(a: Writer, b: Writer): boolean {
  return (
    a.username === b.username &&
    (programOf(a.userAgent) === programOf(b.userAgent) || isCommandLine(a) || isCommandLine(b))
  );
}

function judge(all: Round[], { settings, step, object }: Context): Finding | undefined {
  const latest = all.at(-1);
  if (!latest) return undefined;
  const isOwn = isSameProgram(latest.deleted.writer, latest.created.writer);
  const alike = all.filter(({ deleted, created }) => isSameProgram(deleted.writer, created.writer) === isOwn);
  const creates = alike.map(({ created }) => created);
  const times = creates.map(({ time }) => time);
  const extraRounds = isOwn ? OWN_LOOP.extraRounds : Number(object.id.resource === 'pods') * EXTRA_ROUNDS_FOR_A_POD;
  if (!fillsWindow(times, settings.thresholds.rounds, extraRounds)) return undefined;
  const rounds = alike.slice(startOfRun(creates, 3));
  const periods = latestGaps(creates, rounds.length);
  if (isOwn && (isCommandLine(step.writer) || median(periods) > OWN_LOOP.period)) return undefined;

  const steps: Step[] = [];
  for (const { deleted, created } of rounds) steps.push(deleted, created);
  return {
    kind: 'recreate-loop',
    proven: step.sight !== 'none',
    onStatus: false,
    parties: regularsIn(steps, step.writer),
    steps,
    periods,
    fields: [],
    details: {},
  };
}

/** The creator, and then each controller with more than one of the steps, as it last wrote. */
function regularsIn(steps: readonly Step[], creator: Writer): Writer[] {
  const counts = countBy(steps, ({ writer }) => writer.key);
  const regulars = new Map<string, Writer>().set(creator.key, creator);
  for (const { writer } of steps) if ((counts.get(writer.key) ?? 0) >= 2) regulars.set(writer.key, writer);
  return Array.from(regulars.values(), withoutPod);
}
