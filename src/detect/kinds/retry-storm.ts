import type { Context, Detector, Finding } from '../finding.js';
import { recall, remember } from '../objects.js';
import { pushBounded, setBounded, share } from '../series.js';
import { withoutPod } from '../step.js';
import { extendStreak, isSustained, recentGaps, type Streak } from '../streak.js';

const NAME = 'retry-storm';
const WRITERS = 8;
const ATTEMPTS = 40;
const MOST_SUCCESS = 0.15;

interface Retries {
  streak?: Streak;
  /** Whether each of the latest attempts succeeded. */
  attempts: boolean[];
}

/** Finds one actor whose writes keep being rejected. */
export const retryStorm: Detector = {
  name: NAME,
  seesIgnored: true,
  observe({ object, step, write, settings }: Context): Finding | undefined {
    // A controller that cannot update the object often manages to record the failure in its status.
    const key = `${step.writer.key}\n${step.onStatus}`;
    const known = recall<Map<string, Retries>>(object, NAME)?.get(key);
    if (!write.rejection) {
      if (known && step.outcome !== 'dry-run') pushBounded(known.attempts, true, ATTEMPTS);
      return undefined;
    }
    const retries = known ?? { attempts: [] };
    setBounded(
      remember(object, NAME, () => new Map<string, Retries>()),
      key,
      retries,
      WRITERS,
    );
    retries.streak = extendStreak(retries.streak, step);
    if (retries.streak.count === 1) retries.attempts = [];
    pushBounded(retries.attempts, false, ATTEMPTS);
    if (!isSustained(retries.streak, settings.thresholds.retryStorm)) return undefined;
    if (share(retries.attempts, (succeeded) => succeeded) > MOST_SUCCESS) return undefined;
    return {
      kind: 'retry-storm',
      // A refusal is certain at any audit level.
      proven: true,
      onStatus: step.onStatus,
      parties: [withoutPod(step.writer)],
      steps: retries.streak.steps,
      periods: recentGaps(retries.streak),
      fields: [],
      details: { rejection: write.rejection },
    };
  },
};
