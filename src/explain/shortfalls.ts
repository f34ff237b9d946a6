// How far an object's writes are from each threshold. Detection keeps no record of what it did not find.
import { formatCount, plural } from '../base/numbers.js';
import { formatDuration, MINUTE, SECOND } from '../base/time.js';
import type { Thresholds } from '../detect/settings.js';
import { EXTRA_ROUNDS } from '../detect/thresholds.js';
import { isFutile } from './history.js';
import type { Entry } from './story.js';

/** Times, by whatever they are the times of. */
type Series = Map<string, number[]>;

function note(series: Series, key: string, { time }: Entry): void {
  const times = series.get(key) ?? [];
  series.set(key, times);
  times.push(Date.parse(time));
}

/** The series with the most times within one `span`. */
function busiest(series: Series, span: number): { key: string; most: number } | undefined {
  let best: { key: string; most: number } | undefined;
  for (const [key, times] of series) {
    let start = 0;
    for (const [end, time] of times.entries()) {
      while (time - (times[start] as number) >= span) start++;
      if (end - start + 1 > (best?.most ?? 0)) best = { key, most: end - start + 1 };
    }
  }
  return best;
}

/** For each field and value: when a write brought it back. */
function returnsIn(entries: readonly Entry[]): Series {
  const [returns, abandoned]: [Series, Set<string>] = [new Map(), new Set()];
  for (const entry of entries) {
    for (const { path, before, after } of entry.changes) {
      if (abandoned.has(`${path} to ${after}`)) note(returns, `${path} to ${after}`, entry);
      abandoned.add(`${path} to ${before}`);
    }
  }
  return returns;
}

function againstRate(series: Series, what: string, kind: string, windows: Thresholds['churn']): string | undefined {
  const { forSeconds, perMinute } = windows.reduce((a, b) => (b.perMinute < a.perMinute ? b : a));
  const span = forSeconds * SECOND;
  const { key, most } = busiest(series, span) ?? {};
  const needed = `${kind} takes ${formatCount((perMinute * span) / MINUTE)}, at a steady ${perMinute} a minute or more`;
  return most === undefined
    ? undefined
    : `Most ${what} in ${formatDuration(span)}: ${formatCount(most)}, by ${key}. ${needed}.`;
}

/** `entries` has one for each write, and `names` one for each actor. */
export function findShortfalls(entries: readonly Entry[], names: readonly string[], thresholds: Thresholds): string[] {
  const [writes, refusals, recreations]: [Series, Series, Series] = [new Map(), new Map(), new Map()];
  let isDeleted = false;
  for (const entry of entries) {
    note(entry.outcome === 'rejected' ? refusals : writes, names[entry.actor] ?? '', entry);
    if (isFutile(entry) || entry.subresource !== '') continue;
    if (entry.verb === 'create' && isDeleted) note(recreations, '', entry);
    if (entry.verb === 'create' || entry.verb === 'delete') isDeleted = entry.verb === 'delete';
  }
  const { withinSeconds, rounds } = thresholds.rounds.reduce((a, b) => (b.rounds < a.rounds ? b : a));
  const span = withinSeconds * SECOND;
  const [returned, recreated] = [busiest(returnsIn(entries), span), busiest(recreations, span)];
  const isSeen = entries.some(({ changes }) => changes.length > 0);
  return [
    returned &&
      `Most returns to an earlier value in ${formatDuration(span)}: ${formatCount(returned.most)}, of ${returned.key}. ` +
        `A ping-pong takes ${rounds} that undo another writer, and flapping ${rounds + EXTRA_ROUNDS.loneWriter}.`,
    !returned && isSeen && 'No field came back to an earlier value.',
    recreated &&
      `It was created again ${plural(recreated.most, 'time')} in ${formatDuration(span)}. A recreate loop takes at least ${rounds}.`,
    againstRate(writes, 'writes', 'Churn', thresholds.churn),
    againstRate(refusals, 'refusals', 'A retry storm', thresholds.retryStorm),
  ].filter((sentence) => typeof sentence === 'string');
}
