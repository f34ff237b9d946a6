import type { Rejection } from '../../audit/write.js';
import { textAt } from '../../kubernetes/json.js';
import type { Context, Detector, Finding } from '../finding.js';
import { recall, remember } from '../objects.js';
import { countBy, pushBounded, setBounded, share } from '../series.js';
import { laneOf, withoutPod } from '../step.js';
import { extendStreak, isSustained, recentGaps, type Streak } from '../streak.js';

const NAME = 'retry-storm';
const WRITERS = 8;
const ATTEMPTS = 40;
const MOST_SUCCESS = 0.15;

interface Retries {
  streak?: Streak;
  /** Why each of the latest attempts failed; undefined for a success. */
  attempts: (Rejection | undefined)[];
}

/** Finds one actor whose writes keep being rejected. */
export const retryStorm: Detector = {
  name: NAME,
  seesIgnored: true,
  observe({ object, step, write, settings, neighbour }: Context): Finding | undefined {
    // A controller that cannot update the object often manages to record the failure in its status.
    const key = laneOf(step);
    // Refused creates of a generated name are filed under its prefix.
    const prefix = step.verb === 'create' ? textAt(write.response, 'metadata', 'generateName') : undefined;
    const known = recall<Map<string, Retries>>((prefix && neighbour(prefix)) || object, NAME)?.get(key);
    if (!write.rejection) {
      if (known && step.outcome !== 'dry-run') pushBounded(known.attempts, undefined, ATTEMPTS);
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
    pushBounded(retries.attempts, write.rejection, ATTEMPTS);
    if (!isSustained(retries.streak, settings.thresholds.retryStorm)) return undefined;
    if (share(retries.attempts, (rejection) => !rejection) > MOST_SUCCESS) return undefined;
    return {
      kind: 'retry-storm',
      // A refusal is certain at any audit level.
      proven: true,
      onStatus: step.onStatus,
      parties: [withoutPod(step.writer)],
      steps: retries.streak.steps,
      periods: recentGaps(retries.streak),
      fields: [],
      details: { rejection: commonest(retries.attempts) },
    };
  },
};

function commonest(attempts: Retries['attempts']): Rejection | undefined {
  const counts = countBy(attempts, (rejection) => rejection?.code);
  const most = Math.max(...counts.values());
  return attempts.findLast((rejection) => counts.get(rejection?.code) === most);
}
