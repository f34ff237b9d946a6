import { MINUTE, SECOND } from '../time.js';
import type { Thresholds } from './settings.js';

/** Appends, dropping the oldest item beyond `limit`. */
export function pushBounded<T>(list: T[], item: T, limit: number): void {
  if (list.push(item) > limit) list.shift();
}

/** Sets `key` as the newest entry, dropping the oldest beyond `limit`. */
export function setBounded<K, V>(map: Map<K, V>, key: K, value: V, limit: number): void {
  if (map.size === 1 && map.get(key) === value) return;
  map.delete(key);
  map.set(key, value);
  if (map.size > limit) map.delete(map.keys().next().value as K);
}

export function countBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, number> {
  const counts = new Map<K, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

export function share<T>(items: readonly T[], test: (item: T, index: number) => boolean): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

export function gaps(times: readonly number[]): number[] {
  return times.slice(1).map((time, i) => time - (times[i] as number));
}

/** Whether `rounds`, the times at which rounds ended, fill one of the windows that end with the last of them. */
export function fillsWindow(rounds: readonly number[], windows: Thresholds['rounds'], extraRounds = 0): boolean {
  const now = rounds.at(-1) ?? 0;
  return windows.some((window) => {
    const first = rounds.at(-(window.rounds + extraRounds));
    return first !== undefined && now - first <= window.withinSeconds * SECOND;
  });
}

/** Where the latest run begins: at least `minimum` items, and earlier ones until a pause far longer than any since. */
export function startOfRun(times: readonly number[], minimum: number): number {
  let longest = 0;
  let start = times.length - 1;
  for (; start > 0; start--) {
    const gap = (times[start] as number) - (times[start - 1] as number);
    if (times.length - start >= minimum && gap > Math.max(5 * longest, MINUTE)) break;
    longest = Math.max(longest, gap);
  }
  return Math.max(0, start);
}
