import { MINUTE, SECOND } from '../time.js';
import { gaps, pushBounded } from './series.js';
import type { Thresholds } from './settings.js';
import type { Step } from './step.js';

const LOWEST_PER_MINUTE = 10;
const LONGEST_STREAK = 200;

/** Writes that have kept up at least ten a minute. */
export interface Streak {
  since: number;
  count: number;
  steps: Step[];
}

export function extendStreak(streak: Streak | undefined, step: Step): Streak {
  const current = streak ?? { since: step.time, count: 0, steps: [] };
  pushBounded(current.steps, step, LONGEST_STREAK);
  current.count++;
  const isInLastMinute = ({ time }: Step): boolean => step.time - time <= MINUTE;
  if (isInLastMinute(current.steps.at(-LOWEST_PER_MINUTE) ?? (current.steps[0] as Step))) return current;
  const steps = current.steps.filter(isInLastMinute);
  return { since: (steps[0] as Step).time, count: steps.length, steps };
}

export function isSustained({ since, count, steps }: Streak, windows: Thresholds['hotLoop']): boolean {
  if (count < LOWEST_PER_MINUTE) return false;
  const now = (steps.at(-1) as Step).time;
  const recentGap = (now - (steps.at(-LOWEST_PER_MINUTE) as Step).time) / (LOWEST_PER_MINUTE - 1);
  return windows.some(({ forSeconds, perMinute }) => {
    const expected = (perMinute * forSeconds) / 60;
    // A loop that outruns the memory of the streak need not also last: waiting would lose its first writes.
    const lasted = now - since >= forSeconds * SECOND || count >= Math.max(LONGEST_STREAK, expected);
    const keptRate = count >= (perMinute * (now - since)) / MINUTE;
    // A burst followed by a trickle has the average of a loop and is none.
    return lasted && keptRate && recentGap <= (2 * MINUTE) / perMinute;
  });
}

export function recentGaps({ steps }: Streak): number[] {
  return gaps(steps.slice(-20).map(({ time }) => time));
}
