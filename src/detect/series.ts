import { MINUTE, SECOND } from '../time.js';
import type { Thresholds } from './settings.js';
import type { Step } from './step.js';

// Cut from a list of objects, since V8 gives a literal `[]` another shape, and compiles again for each that it meets.
const NONE: readonly unknown[] = [{}].slice(1);

/** An empty list that costs no memory. */
export function none<T>(): readonly T[] {
  return NONE as readonly T[];
}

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

export function count<T>(items: readonly T[], test: (item: T, index: number) => boolean): number {
  let passed = 0;
  for (let i = 0; i < items.length; i++) if (test(items[i] as T, i)) passed++;
  return passed;
}

export function share<T>(items: readonly T[], test: (item: T, index: number) => boolean): number {
  return items.length === 0 ? 0 : count(items, test) / items.length;
}

/** Zero if there is none. */
export function longest(periods: readonly number[]): number {
  let most = 0;
  for (let i = 0; i < periods.length; i++) most = Math.max(most, periods[i] as number);
  return most;
}

export function median(values: readonly number[]): number {
  // Histories are short, and for those an insertion sort is several times faster than `sort`.
  const sorted: number[] = [];
  for (const value of values) {
    let place = sorted.length;
    for (; place > 0 && (sorted[place - 1] as number) > value; place--) sorted[place] = sorted[place - 1] as number;
    sorted[place] = value;
  }
  return sorted[sorted.length >> 1] ?? 0;
}

export function gaps(times: readonly number[]): number[] {
  const between: number[] = [];
  for (let i = 1; i < times.length; i++) between.push((times[i] as number) - (times[i - 1] as number));
  return between;
}

/** The gaps between the `latest` steps. */
export function latestGaps(steps: readonly Step[], latest: number): number[] {
  const between: number[] = [];
  for (let i = Math.max(0, steps.length - latest) + 1; i < steps.length; i++)
    between.push((steps[i] as Step).time - (steps[i - 1] as Step).time);
  return between;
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
  let longestGap = 0;
  let start = times.length - 1;
  for (; start > 0; start--) {
    const gap = (times[start] as number) - (times[start - 1] as number);
    if (times.length - start >= minimum && gap > Math.max(5 * longestGap, MINUTE)) break;
    longestGap = Math.max(longestGap, gap);
  }
  return Math.max(0, start);
}
