import { SECOND } from '../../base/time.js';
import { type Feed, type LiveSource, rest, restWhilePaused, type Start, saveStart } from '../live.js';
import { EksAuditLog, type TimeRange } from './audit-log.js';
import { SeenEvents } from './seen-events.js';
import type { EksSettings } from './settings.js';

interface Position {
  /** Nothing older is wanted. */
  since: number;
  /** The newest event read. It never follows the clock, so a pause in delivery, however long, skips nothing. */
  newest: number;
}

const POSITION = 'position';

/**
 * CloudWatch is searched by event time, and events appear there late. So each stretch of time is read three times: at
 * once; after the lateness, just before its writes are examined; and after three times as long, to count what came
 * too late. Rereading the whole overlap at every poll would fetch each event dozens of times.
 */
const PASSES = [3, 1, 0];

/** What to read at `now`, oldest first, if the previous poll got as far as `newest`. */
export function rangesToPoll({ since, newest }: Position, now: number, lateness: number): TimeRange[] {
  const ranges: TimeRange[] = [];
  for (const delay of PASSES.map((pass) => pass * lateness)) {
    const [from, to] = [Math.max(since, newest - delay), now - delay];
    const previous = ranges.at(-1);
    if (previous && from <= previous[1] + 1) previous[1] = to;
    else if (from <= to) ranges.push([from, to]);
  }
  return ranges;
}

export function eksSource(settings: EksSettings, start: Start): LiveSource {
  let hasWorked = false;
  return async (feed, signal) => {
    const log = await EksAuditLog.open(settings);
    try {
      await poll(log, settings, start, feed, signal, () => {
        hasWorked = true;
        feed.working();
      });
    } catch (error) {
      // Once it has worked, a refusal is more likely a lapse, such as expired credentials, than a mistake.
      throw (!hasWorked && log.explain(error)) || error;
    } finally {
      log.client.destroy();
    }
  };
}

async function poll(
  log: EksAuditLog,
  settings: EksSettings,
  start: Start,
  feed: Feed,
  signal: AbortSignal,
  afterPage: () => void,
): Promise<void> {
  const lateness = Math.round(settings.latenessSeconds * SECOND);
  const overlap = Math.max(...PASSES) * lateness;
  const lane = feed.lane('log-group');
  const seen = new SeenEvents(feed.cursor);
  const since = start === 'end' ? Date.now() - lateness : start === 'beginning' ? 0 : start;
  const saved = feed.cursor.get<Position>(POSITION);
  const position = saved ?? { since, newest: since };
  feed.cursor.set(POSITION, position);
  if (!saved) await saveStart(feed, start);

  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const now = Date.now();
    // After a break, the passes may have been cut off anywhere.
    const whole: TimeRange = [Math.max(position.since, position.newest - overlap), now];
    for (const range of isFirst && whole[0] <= now ? [whole] : rangesToPoll(position, now, lateness)) {
      for await (const events of log.pages(range, signal)) {
        for (const { message, time } of seen.sift(events)) {
          lane.deliver(message, { envelopeTime: time });
          position.newest = Math.max(position.newest, time);
        }
        // What has been forgotten must not be asked for again, even under a longer lateness.
        position.since = Math.max(position.since, position.newest - overlap);
        feed.cursor.set(POSITION, position);
        seen.forgetBefore(position.since);
        afterPage();
        await restWhilePaused(lane, signal);
      }
    }
    lane.caughtUp(now);
    await rest(settings.pollSeconds * SECOND, signal);
  }
}
