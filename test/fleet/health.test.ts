import { expect, onTestFinished, test, vi } from 'vitest';
import { Alerting } from '../../src/alerts/alerting.js';
import { AlertSettings, withWebhook } from '../../src/alerts/settings.js';
import { isoTime, MINUTE } from '../../src/base/time.js';
import { encodeMessage } from '../../src/fleet/framing.js';
import { startReceiver } from '../support/receiver.js';
import { Simulation } from './simulation.js';

function report(fleet, reader: string, state = 'live') {
  const time = isoTime(fleet.now);
  const counts = { events: 1, writes: 1, late: 0, skipped: {}, lagSeconds: 0, backlog: null };
  const source = {
    name: 'file:/audit.log',
    type: 'file',
    state,
    error: null,
    updatedAt: time,
    lastDataAt: time,
    clusters: [],
    ...counts,
  };
  const [value] = encodeMessage({ type: 'health', reader, sources: [source] });
  fleet.findings.publish([{ partition: 0, value }]);
}

const states = (fleet) =>
  Object.fromEntries(fleet.collection.statuses(fleet.now).map(({ name, state }) => [name, state]));

function healthyFleet() {
  const fleet = new Simulation(3);
  for (const reader of ['eu', 'us']) report(fleet, reader);
  fleet.settle();
  expect(states(fleet)).toEqual({ 'eu:file:/audit.log': 'live', 'us:file:/audit.log': 'live', detectors: 'live' });
  return fleet;
}

test('a silent reader and a partition without a detector are failing', () => {
  const fleet = healthyFleet();
  fleet.now += 3 * MINUTE;
  report(fleet, 'eu', 'no-data');
  fleet.detect(1);
  fleet.collect();
  expect(states(fleet)).toEqual({
    'eu:file:/audit.log': 'no-data',
    'us:file:/audit.log': 'failing',
    detectors: 'failing',
  });
  expect(fleet.status('detectors').error).toBe('no detector is working on partition 0, 2');
});

test('a collector that was down blames nobody at first, but remembers whom to expect', () => {
  const fleet = healthyFleet();
  fleet.now += 60 * MINUTE;
  fleet.restartCollector();
  expect(Object.values(states(fleet))).toEqual(['starting', 'starting', 'starting']);
  fleet.now += 3 * MINUTE;
  expect(Object.values(states(fleet))).toEqual(['failing', 'failing', 'failing']);
});

test('a collector that cannot read says so once, and blames no reader', () => {
  const fleet = healthyFleet();
  fleet.now += 60 * MINUTE;
  fleet.collection.listening({ isReady: false, error: 'connection refused' }, fleet.now);
  expect(Object.values(states(fleet))).toEqual(['starting', 'starting', 'failing']);
  expect(fleet.status('detectors').error).toContain('connection refused');
});

test("a reader's silent source and its own silence reach the receivers", async () => {
  const receiver = await startReceiver();
  const fleet = healthyFleet();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const log = { info() {}, warn() {}, error() {} };
  const alerting = new Alerting(fleet.db, withWebhook(AlertSettings.parse({}), receiver.url), {
    log,
    includePast: false,
  });
  void alerting.start();
  onTestFinished(() => alerting.stop());
  for (const minutes of [3, 6]) {
    fleet.now += minutes * MINUTE;
    vi.setSystemTime(fleet.now);
    report(fleet, 'eu', 'no-data');
    fleet.settle();
    await alerting.drain();
  }
  expect(receiver.requests.map(({ json }) => [json.type, json.source.name])).toEqual([
    ['source.stalled', 'eu:file:/audit.log'],
    ['source.stalled', 'us:file:/audit.log'],
  ]);
});
