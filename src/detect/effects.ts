import type { Write } from '../audit/write.js';
import type { Effect } from '../incident/incident.js';
import { programOf } from '../kubernetes/actor.js';
import type { Step } from './step.js';

const COUNTERS = [
  'conflicts',
  'statusWrites',
  'podsCreated',
  'podsDeleted',
  'dependentWrites',
  'events',
  'storedWrites',
  'logBytes',
] as const;

/** What a fight makes others write. */
export type EffectTally = Partial<Record<(typeof COUNTERS)[number], number>>;

export function addEffects(total: EffectTally, more: EffectTally): EffectTally {
  for (const counter of COUNTERS) {
    if (more[counter]) total[counter] = (total[counter] ?? 0) + more[counter];
  }
  return total;
}

function loadOf(step: Step): EffectTally {
  return { storedWrites: Number(step.stored), logBytes: step.bytes };
}

/** What a write to the contested object by a bystander adds, if the fight can have caused it. */
export function effectOnObject(step: Step): EffectTally | undefined {
  if (step.conflict) return { conflicts: 1, ...loadOf(step) };
  return step.onStatus ? { statusWrites: 1, ...loadOf(step) } : undefined;
}

export function effectOnDependant({ object, subresource, actor }: Write, step: Step): EffectTally {
  if (object.resource === 'events') return { events: 1, ...loadOf(step) };
  const isPod = object.resource === 'pods' && subresource === '' && step.outcome === 'changed';
  return {
    dependentWrites: 1,
    podsCreated: Number(isPod && step.verb === 'create'),
    // The kubelet's delete only finishes one that somebody else began.
    podsDeleted: Number(isPod && step.verb === 'delete' && programOf(actor.userAgent) !== 'kubelet'),
    ...loadOf(step),
  };
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

function describePods(created: number, deleted: number): string {
  if (created === 0) return `${counted(deleted, 'pod')} deleted`;
  if (deleted === 0) return `${counted(created, 'pod')} created`;
  return `${counted(created, 'pod')} created and ${created === deleted ? '' : `${deleted.toLocaleString('en-US')} `}deleted`;
}

export function describeEffects(tally: EffectTally): Effect[] {
  const { podsCreated = 0, podsDeleted = 0, conflicts = 0, statusWrites = 0, dependentWrites = 0, events = 0 } = tally;
  const effects: Effect[] = [
    { type: 'pods', count: Math.max(podsCreated, podsDeleted), text: describePods(podsCreated, podsDeleted) },
    { type: 'conflicts', count: conflicts, text: `${counted(conflicts, 'conflict')} (409)` },
    { type: 'status-writes', count: statusWrites, text: counted(statusWrites, 'status write') },
    {
      type: 'dependent-writes',
      count: dependentWrites,
      text: `${counted(dependentWrites, 'write')} to dependent objects`,
    },
    { type: 'events', count: events, text: counted(events, 'Event write') },
  ];
  return effects.filter(({ count }) => count > 0);
}
