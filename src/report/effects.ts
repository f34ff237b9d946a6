import type { Effect } from '../incident/incident.js';
import { formatCount } from './numbers.js';

/** The effect with another count, also in its text. */
export function recount(effect: Effect, count: number): Effect {
  if (count === effect.count) return effect;
  const isCount = (number: string): boolean => Number(number.replaceAll(',', '')) === effect.count;
  const text = effect.text.replace(/\d+(,\d{3})*/, (number) => (isCount(number) ? formatCount(count) : number));
  return { ...effect, count, text };
}
