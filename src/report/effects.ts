import { describeEffects, type EffectTally } from '../detect/effects.js';
import type { Effect } from '../incident/incident.js';
import { plural } from './numbers.js';

const COUNTERS = {
  conflicts: 'conflicts',
  'status-writes': 'statusWrites',
  'dependent-writes': 'dependentWrites',
  events: 'events',
} as const satisfies Record<Exclude<Effect['type'], 'pods'>, keyof EffectTally>;

/** The effect with another count, also in its text. */
export function recount(effect: Effect, count: number): Effect {
  if (count === effect.count) return effect;
  // Its count is the greater of the two, so a sum cannot tell them apart.
  if (effect.type === 'pods') return { ...effect, count, text: `${plural(count, 'pod')} created or deleted` };
  return describeEffects({ [COUNTERS[effect.type]]: count })[0] ?? effect;
}
