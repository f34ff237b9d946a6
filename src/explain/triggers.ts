import { MINUTE } from '../base/time.js';
import { isAutoscaler } from '../controllers/recognise.js';
import { type Actor, builtInController } from '../kubernetes/actor.js';
import { isWithin } from '../kubernetes/path.js';
import { type History, isFutile } from './history.js';
import type { Entry, Trigger } from './story.js';

const MAX_TRIGGERS = 6;
/** A ReplicaSet acts at once. Other owners roll a change out one step at a time. */
const REPLICA_SET_DELAY = MINUTE;
const ROLLOUT_DELAY = 15 * MINUTE;

/** For the latest creations and removals of an object, the change to one of its `owners` that each followed. */
export function findTriggers(history: History, owners: readonly History[], actors: readonly Actor[]): Trigger[] {
  if (owners.length === 0) return [];
  const milestones: Entry[] = [];
  for (const entry of history.entries.filter((candidate) => !isFutile(candidate))) {
    const last = milestones.at(-1);
    // Without bodies the creation of a pod has no name, so its binding to a node is the first trace of it.
    const isArrival = isCreation(entry) || (entry.subresource === 'binding' && !last);
    // The kubelet's delete only finishes one that somebody else began.
    if (isArrival || (isRemoval(entry) && !(last && isRemoval(last)))) milestones.push(entry);
  }
  return milestones.slice(-MAX_TRIGGERS).map((write) => ({ write, cause: causeOf(write, owners, actors) }));
}

function isCreation({ verb, subresource }: Entry): boolean {
  return verb === 'create' && subresource === '';
}

function isRemoval({ verb, subresource }: Entry): boolean {
  return verb === 'delete' || subresource === 'eviction';
}

/** Climbs for as long as the writer is a built-in controller, which only carries out what the next owner says. */
function causeOf(effect: Entry, [owner, ...above]: readonly History[], actors: readonly Actor[]): Trigger['cause'] {
  const actor = actors[effect.actor];
  const obeysOwner = effect.subresource === 'binding' || (actor && builtInController(actor) && !isAutoscaler(actor));
  if (!owner || !obeysOwner) return undefined;
  const delay = owner.object.resource === 'replicasets' ? REPLICA_SET_DELAY : ROLLOUT_DELAY;
  const cause = owner.entries.findLast(
    (entry) => entry.time <= effect.time && entry.actor !== effect.actor && mayChangeSpec(entry),
  );
  if (!cause || Date.parse(effect.time) - Date.parse(cause.time) > delay) return undefined;
  return causeOf(cause, above, actors) ?? { ...cause, object: owner.object };
}

function mayChangeSpec(entry: Entry): boolean {
  if (isFutile(entry) || entry.subresource === 'status') return false;
  return entry.changes.length === 0 || entry.changes.some(({ path }) => isWithin(path, '.spec'));
}
