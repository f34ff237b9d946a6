// Tallies what one actor writes to the objects of one resource, where no single object passes a threshold. An actor
// spans shards, so tallies are made to add up in any order.
import { MINUTE } from '../base/time.js';
import { type ObjectId, withName } from '../kubernetes/identity.js';
import type { FieldPath } from '../kubernetes/path.js';
import { moveOf } from './change.js';
import type { Context } from './context.js';
import type { Move } from './move.js';
import { keyOf } from './object-keys.js';
import type { Step } from './step.js';
import { SPREAD, STREAKS } from './thresholds.js';

export const EXAMPLES = 3;

/** Futile writes, often or seldom on each object; and frequent ones that are not known to be futile. `stamped` is futile, and has not been waited for. */
export type Pattern = 'futile' | 'polled' | 'busy' | 'stamped';

export interface ActorMinute {
  actor: string;
  /** Its namespace is empty if there are several. */
  collection: ObjectId;
  pattern: Pattern;
  /** Since 1970. */
  minute: number;
  writes: number;
  storedWrites: number;
  bytes: number;
  /** The first few of the objects, by key. */
  examples: ObjectId[];
  /** The latest write, how often its object is written, and the time that it moved. */
  step: Step;
  period: number;
  path?: FieldPath;
  move?: Move;
}

/** The write as a tally of its own, if it repeats itself on its object too slowly for a streak. */
export function tallyOf(context: Context): ActorMinute | undefined {
  const { object, step, changes, explainedBy, settings } = context;
  if (!step.sight || step.verb === 'create' || step.excusedBy || explainedBy || object.recent.length < 3)
    return undefined;
  const isTestRun = settings.thresholds.stampsAcrossObjects !== undefined;
  const run = (isTestRun && repeatedStamp(step, object.recent)) || runEndingIn(step, object.recent);
  if (!run) return undefined;
  const [change] = step.futile ? changes : [];
  const { manager, username } = step.writer;
  return {
    actor: `${manager} ${username}`,
    collection: withName(object.id, ''),
    pattern: run.pattern,
    minute: Math.floor(step.time / MINUTE),
    writes: 1,
    storedWrites: Number(step.stored),
    bytes: step.bytes,
    examples: [object.id],
    step: { ...step, aftermath: undefined },
    period: run.period,
    path: change?.path,
    move: change && moveOf(change, step),
  };
}

interface Run {
  pattern: Pattern;
  period: number;
}

/** It stored only a time, soon after the same writer's last write had achieved nothing either. */
function repeatedStamp(step: Step, recent: readonly Step[]): Run | undefined {
  if (!step.futile || !step.stored) return undefined;
  const last = recent.findLast((one) => one !== step && one.writer.key === step.writer.key);
  const period = last?.futile ? step.time - last.time : Infinity;
  return period < SPREAD.busyRound ? { pattern: 'stamped', period } : undefined;
}

/** Goes back over the writer's like writes, until they are enough to show a habit and not a single pass. */
function runEndingIn(step: Step, recent: readonly Step[]): Run | undefined {
  const fewestPasses = step.futile ? 2 : STREAKS.lowestPerMinute;
  let [passes, writes, later] = [0, 1, step.time];
  for (let i = recent.length - 2; i >= 0 && recent.length > fewestPasses; i--) {
    const { time, sight, futile, writer, onStatus } = recent[i] as Step;
    if (!sight || writer.key !== step.writer.key || onStatus !== step.onStatus) continue;
    const span = step.time - time;
    const hasStreak = ++writes >= STREAKS.lowestPerMinute && span <= MINUTE;
    if (hasStreak || (step.futile ? !futile : span > fewestPasses * SPREAD.busyRound)) return undefined;
    if (later - time > SPREAD.pass) passes++;
    later = time;
    if (passes < fewestPasses || span < SPREAD.warmUp) continue;
    const period = span / passes;
    if (step.futile) return { pattern: period < SPREAD.pollingRound ? 'futile' : 'polled', period };
    return { pattern: 'busy', period };
  }
  return undefined;
}

export function joinExamples(some: readonly ObjectId[], more: readonly ObjectId[]): ObjectId[] {
  const byKey = new Map([...some, ...more].map((id) => [keyOf(id), id]));
  return [...byKey.keys()]
    .sort()
    .slice(0, EXAMPLES)
    .map((key) => byKey.get(key) as ObjectId);
}

export class ActorMinutes {
  readonly #byKey = new Map<string, ActorMinute>();

  all(): ActorMinute[] {
    return [...this.#byKey.values()];
  }

  add(more: ActorMinute): void {
    const { cluster, group, resource, namespace } = more.collection;
    const key = `${more.minute}\n${cluster}\n${group}\n${resource}\n${more.actor}\n${more.pattern}`;
    const total = this.#byKey.get(key);
    if (!total) {
      this.#byKey.set(key, more);
      return;
    }
    total.writes += more.writes;
    total.storedWrites += more.storedWrites;
    total.bytes += more.bytes;
    total.examples = joinExamples(total.examples, more.examples);
    if (namespace !== total.collection.namespace) total.collection.namespace = '';
    const { step, period, path, move } = more;
    const isLater = step.time === total.step.time ? step.auditID > total.step.auditID : step.time > total.step.time;
    if (isLater) Object.assign(total, { step, period, path, move });
  }

  /** Removes the cluster's minutes before `minute`, and returns them oldest first. */
  takeBefore(cluster: string, minute: number, pattern?: Pattern): ActorMinute[] {
    const over = [...this.#byKey].filter(
      ([, one]) =>
        one.collection.cluster === cluster && one.minute < minute && one.pattern === (pattern ?? one.pattern),
    );
    for (const [key] of over) this.#byKey.delete(key);
    return over.sort(([a, x], [b, y]) => x.minute - y.minute || (a < b ? -1 : 1)).map(([, one]) => one);
  }
}
