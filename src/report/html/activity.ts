import { SECOND } from '../../base/time.js';
import type { Incident } from '../../model/incident.js';

/** Equal spans of time, in milliseconds since the epoch. */
export interface Axis {
  start: number;
  step: number;
  length: number;
}

export function axisOver(incidents: readonly Incident[], buckets: number): Axis {
  const start = incidents.reduce((first, { firstSeen }) => Math.min(first, Date.parse(firstSeen)), Infinity);
  const end = incidents.reduce((last, { lastSeen }) => Math.max(last, Date.parse(lastSeen)), -Infinity);
  if (incidents.length === 0) return { start: 0, step: SECOND, length: 0 };
  const step = Math.max(SECOND, Math.ceil((end - start + 1) / buckets));
  return { start, step, length: Math.floor((end - start) / step) + 1 };
}

/** The incidents' writes on another axis. A bucket's writes are spread evenly over the time it covers. */
export function writesOn(axis: Axis, incidents: readonly Incident[]): number[] {
  const sums = new Array<number>(axis.length).fill(0);
  const position = (time: number): number => (time - axis.start) / axis.step;
  for (const { firstSeen, lastSeen, timeline } of incidents) {
    const start = Date.parse(firstSeen);
    const end = Date.parse(lastSeen) + 1;
    const step = timeline.bucketSeconds * SECOND;
    for (const lane of timeline.writes) {
      for (const [index, writes] of lane.entries()) {
        const from = Math.min(start + index * step, end - 1);
        if (writes > 0) spread(sums, position(from), position(Math.min(from + step, end)), writes);
      }
    }
  }
  return sums.map((sum) => Math.round(sum * 100) / 100);
}

function spread(sums: number[], from: number, to: number, amount: number): void {
  for (let index = Math.max(0, Math.floor(from)); index < Math.min(sums.length, to); index++) {
    const overlap = Math.min(to, index + 1) - Math.max(from, index);
    sums[index] = (sums[index] ?? 0) + (amount * overlap) / (to - from);
  }
}
