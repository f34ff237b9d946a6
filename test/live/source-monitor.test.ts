import { expect, test } from 'vitest';
import { SourceLanes } from '../../src/live/lanes.js';
import { SourceMonitor } from '../../src/live/source-monitor.js';

/** A source that is always caught up, on a clock that the test moves. */
function source() {
  let now = 1e12;
  let [monitor, lane, counts] = [undefined, undefined, undefined];
  const it = {
    restart() {
      const lanes = new SourceLanes('default', 10_000);
      const saved = monitor && JSON.parse(JSON.stringify(monitor.save(now)));
      monitor = new SourceMonitor({ name: 'log', type: 'file', silenceSeconds: 300 }, lanes, ++now, saved);
      [lane, counts] = [lanes.open('file'), {}];
      monitor.countWith(counts);
      return it;
    },
    /** Returns the state after this many seconds, in each of which these things arrive. */
    pass(seconds: number, ...arrivals: string[]) {
      for (let i = 0; i < seconds; i++) {
        now += 1000;
        for (const what of arrivals) {
          if (what === 'held' || what === 'late') {
            counts.writes++;
            monitor.lastDataAt = now;
            monitor.sawWrite({ object: { cluster: 'prod' }, time: now }, what, now);
          } else counts.skipped[what] = (counts.skipped[what] ?? 0) + 1;
        }
        lane.caughtUpAt = now;
        monitor.tick(now);
      }
      return monitor.status(now).state;
    },
  };
  return it.restart();
}

test('a log that stops is no longer live within seconds, and a restart does not revive it', () => {
  const it = source();
  expect([it.pass(5, 'held'), it.pass(13), it.restart().pass(1)]).toEqual(['live', 'quiet', 'quiet']);
  expect([it.pass(290), it.restart().pass(1), it.pass(1, 'held')]).toEqual(['no-data', 'no-data', 'live']);
});

test.each([
  [['late'], 'dropping'],
  [['malformed'], 'dropping'],
  [['held', 'late', 'too-large'], 'dropping'],
  [['held', 'held', 'late'], 'live'],
  [['held', 'not-audit-event', 'not-audit-event'], 'live'],
])('a source that goes on with %j is %s, also after a restart', (arrivals, state) => {
  const it = source();
  it.pass(1000, 'held');
  expect([it.pass(11, ...arrivals), it.restart().pass(1, ...arrivals), it.pass(11, 'held')]).toEqual([
    state,
    state,
    'live',
  ]);
});

test('a source that has only ever carried something else is dropping', () => {
  expect(source().pass(1, 'not-audit-event')).toBe('dropping');
});
