import { isObject, type Json } from '../kubernetes/json.js';
import type { Kind } from '../model/incident.js';
import { isState } from '../model/lifetime.js';
import { type Episode, movesSpec, quietLimitOf } from './episode.js';
import type { ObjectTable, TrackedObject } from './objects.js';
import { areAmong } from './parties.js';

export interface Placed {
  object: TrackedObject;
  episode: Episode;
}

// When one problem shows in two shapes, the earlier in this list describes it better.
const TELLING_FIRST: readonly Kind[] = [
  'recreate-loop',
  'create-storm',
  'ping-pong',
  'runaway-growth',
  'flapping',
  'hot-loop',
  'retry-storm',
];

function rank({ kind, proven, onStatus }: Episode): number {
  return (onStatus && kind !== 'ping-pong' ? 100 : 0) + 2 * TELLING_FIRST.indexOf(kind) + Number(!proven);
}

/** Whether `effect` is only a consequence of `cause`, and so no incident of its own. */
export function explains(cause: Placed, effect: Placed, table: ObjectTable, now: number): boolean {
  const [a, b] = [cause.episode, effect.episode];
  if (a === b || a.foldedInto || isState(a) || isState(b)) return false;
  // What was going on long before cannot be a consequence.
  if (b.firstSeen < a.firstSeen - quietLimitOf(a)) return false;
  const isAlone = b.parties.length === 1;
  const sameParties = areAmong(b.parties, a.parties);
  const isConflictStorm = b.kind === 'retry-storm' && b.details.rejection?.code === 409;

  if (cause.object === effect.object) {
    if (rank(a) >= rank(b)) return false;
    const changesObject = !a.details.noOps && a.kind !== 'retry-storm';
    return (
      sameParties ||
      a.kind === 'recreate-loop' ||
      (changesObject && isAlone && (isConflictStorm || (b.onStatus && movesSpec(a))))
    );
  }
  if (!isAlone && a.kind !== 'recreate-loop') return false;
  const descends = (from: Placed, to: Placed): boolean => table.ancestors(from.object.parents, now).includes(to.object);
  // An owner's status mirrors its children, so there the child is the cause.
  if (b.onStatus && !a.onStatus && !a.details.noOps && descends(cause, effect)) return true;
  if (descends(effect, cause)) return movesSpec(a) || (sameParties && b.kind === 'hot-loop') || isCopyOf(b, a);
  // Without bodies no owner is known, but a party's status writes that keep pace with its fight give it away.
  if (b.onStatus && !b.proven && sameParties && a.kind === 'ping-pong' && keepsPace(b, a)) return true;
  return movesSpec(a) && isRestartFor(cause, effect);
}

/** An operator passes a contested label or annotation on to its children. */
function isCopyOf(copy: Episode, original: Episode): boolean {
  const keysOf = ({ fields }: Episode): unknown[] => [...fields.values()].map(({ path }) => path.at(-1));
  return keysOf(copy).some((key) => keysOf(original).includes(key));
}

/** From one to four writes for each round. */
function keepsPace(loop: Episode, fight: Episode): boolean {
  const mean = ({ periods }: Episode): number => periods.reduce((sum, period) => sum + period, 0) / periods.length;
  const writesPerRound = mean(fight) / mean(loop);
  return writesPerRound > 0.9 && writesPerRound < 4.5;
}

/** A workload whose pod template is rewritten whenever a ConfigMap or Secret that it reads changes. */
function isRestartFor({ object: { id } }: Placed, { episode }: Placed): boolean {
  if (id.resource !== 'configmaps' && id.resource !== 'secrets') return false;
  const onTemplate = [...episode.fields.values()].some(({ path }) => path.includes('template'));
  return onTemplate && refersTo(episode.body, '', id.name);
}

function refersTo(value: Json | undefined, key: string, name: string): boolean {
  if (Array.isArray(value)) return value.some((item) => refersTo(item, key, name));
  if (!isObject(value)) return false;
  if (/^(configMap|secret)/.test(key) && (value.name === name || value.secretName === name)) return true;
  return Object.entries(value).some(([member, inner]) => refersTo(inner, member, name));
}
