import { formatCount, plural } from '../base/numbers.js';
import type { Effect, Load } from './incident.js';

/** What a fight makes others write. */
export type EffectTally = Partial<Record<Counter | 'podsCreated' | 'podsDeleted' | keyof Load, number>>;
type Counter = (typeof COUNTERS)[keyof typeof COUNTERS];

function describePods(created: number, deleted: number): string {
  if (created === 0) return `${plural(deleted, 'pod')} deleted`;
  if (deleted === 0) return `${plural(created, 'pod')} created`;
  return `${plural(created, 'pod')} created and ${created === deleted ? '' : `${formatCount(deleted)} `}deleted`;
}

export function describeEffects(tally: EffectTally): Effect[] {
  const { podsCreated = 0, podsDeleted = 0, conflicts = 0, statusWrites = 0, dependentWrites = 0, events = 0 } = tally;
  const effects: Effect[] = [
    { type: 'pods', count: Math.max(podsCreated, podsDeleted), text: describePods(podsCreated, podsDeleted) },
    { type: 'conflicts', count: conflicts, text: `${plural(conflicts, 'conflict')} (409)` },
    { type: 'status-writes', count: statusWrites, text: plural(statusWrites, 'status write') },
    {
      type: 'dependent-writes',
      count: dependentWrites,
      text: `${plural(dependentWrites, 'write')} to dependent objects`,
    },
    { type: 'events', count: events, text: plural(events, 'Event write') },
  ];
  return effects.filter(({ count }) => count > 0);
}

const COUNTERS = {
  conflicts: 'conflicts',
  'status-writes': 'statusWrites',
  'dependent-writes': 'dependentWrites',
  events: 'events',
} as const satisfies Record<Exclude<Effect['type'], 'pods'>, string>;

/** The effect with another count, also in its text. */
export function recount(effect: Effect, count: number): Effect {
  if (count === effect.count) return effect;
  // Its count is the greater of the two, so a sum cannot tell them apart.
  if (effect.type === 'pods') return { ...effect, count, text: `${plural(count, 'pod')} created or deleted` };
  return describeEffects({ [COUNTERS[effect.type]]: count })[0] ?? effect;
}
