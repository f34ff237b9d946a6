import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Alerting } from '../../src/alerts/alerting.js';
import { backoff } from '../../src/alerts/dispatcher.js';
import { AlertSettings } from '../../src/alerts/settings.js';
import { inTransaction, openMemoryDatabase } from '../../src/store/database.js';
import { applyUpdates } from '../../src/store/incidents.js';
import { Outbox } from '../../src/store/outbox.js';
import { incident } from '../support/incidents.js';
import { hang, startReceiver } from '../support/receiver.js';

const fight = incident();
const over = { ...fight, status: 'resolved' };
const other = incident({ kind: 'flapping', object: { name: 'cart' } });
const log = { info() {}, warn() {}, error() {} };

function run(receivers, db = openMemoryDatabase()) {
  const settings = AlertSettings.parse({
    groupWaitSeconds: 0,
    receivers: receivers.map((receiver) => ({ type: 'webhook', ...receiver })),
  });
  const alerting = new Alerting(db, settings, { log, includePast: true });
  const running = alerting.start();
  onTestFinished(() => alerting.stop());
  const record = (...incidents) => alerting.record(applyUpdates(db, { incidents, withdrawn: [] }));
  return { db, alerting, running, record, deliveries: () => new Outbox(db).deliveriesFor(fight.id) };
}

const ids = ({ requests }) => requests.map(({ headers }) => headers['webhook-id']);

describe('delivery', () => {
  it.each([
    ['a 500', 500],
    ['a hang', hang],
    ['a dropped connection', (response) => response.destroy()],
  ])("retries after %s with the same ID and body, ahead of the alert's next message", async (_name, answer) => {
    const server = await startReceiver([answer]);
    const { alerting, record, deliveries } = run([{ url: server.url, timeoutSeconds: 1.5 }]);
    record(fight);
    record(over);
    expect(await alerting.drain()).toBe(0);
    // On a busy machine an answered request can time out too, so further repeats are allowed.
    expect(server.types().join(' ')).toMatch(/^(incident.opened ){2,}(incident.resolved ?)+$/);
    expect(new Set(server.requests.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(2);
    expect(new Set(ids(server)).size).toBe(2);
    expect(deliveries()).toMatchObject([{ state: 'delivered' }, { state: 'delivered' }]);
  });

  it.each([
    ['seconds', () => '2'],
    ['a date', () => new Date(Date.now() + 3000).toUTCString()],
  ])('leaves the receiver alone for a Retry-After in %s, across a restart', async (_name, header) => {
    const server = await startReceiver([(response) => response.writeHead(429, { 'retry-after': header() }).end()]);
    const first = run([{ url: server.url }]);
    first.record(fight, other);
    await vi.waitUntil(() => first.alerting.counts()[0].attempts.failed, { timeout: 60_000 });
    await first.alerting.stop();
    expect(await run([{ url: server.url }], first.db).alerting.drain()).toBe(0);
    expect(server.requests).toHaveLength(3);
    expect(server.requests[1].at - server.requests[0].at).toBeGreaterThanOrEqual(2000);
  });

  it('does not retry a refusal, keeps it on record, and goes on to the next message', async () => {
    const server = await startReceiver([404]);
    const { alerting, record, deliveries } = run([{ url: server.url }]);
    record(fight);
    record(over);
    await alerting.drain();
    expect(server.types()).toEqual(['incident.opened', 'incident.resolved']);
    expect(deliveries()[0]).toMatchObject({ state: 'refused', reason: 'HTTP 404' });
    expect(alerting.counts()).toMatchObject([{ pending: 0, refused: 1, attempts: { refused: 1, delivered: 1 } }]);
  });

  it('owes what was refused until the next start, and then sends it in order', async () => {
    const server = await startReceiver([], 401);
    const { db, alerting, record } = run([{ url: server.url }]);
    record(fight);
    record(over);
    expect(await alerting.drain()).toBe(2);
    await alerting.stop();
    expect(new Outbox(db).troubles(Date.now())).toMatchObject([
      { state: 'refusing', reason: 'HTTP 401', undelivered: 2 },
    ]);
    server.otherwise = 200;
    expect(await run([{ url: server.url }], db).alerting.drain()).toBe(0);
    expect(ids(server).slice(2)).toEqual(ids(server).slice(0, 2));
    expect(new Outbox(db).troubles(Date.now())).toEqual([]);
  });

  it('serves one receiver while another hangs, and keeps what the other missed for the next run', async () => {
    const [stuck, healthy] = [await startReceiver([hang]), await startReceiver()];
    const receivers = [
      { name: 'stuck', url: stuck.url, timeoutSeconds: 300 },
      { name: 'healthy', url: healthy.url },
    ];
    const { db, alerting, record } = run(receivers);
    record(fight, other);
    await Promise.all([stuck.received(1), vi.waitUntil(() => alerting.counts()[1].pending === 0, { timeout: 60_000 })]);
    expect(await alerting.drain(100)).toBe(2);
    await alerting.stop();
    expect(await run(receivers, db).alerting.drain()).toBe(0);
    expect([new Set(ids(stuck)).size, healthy.requests.length]).toEqual([2, 2]);
  });

  it('sends nothing for a transaction that rolled back', async () => {
    const server = await startReceiver();
    const { db, alerting, record } = run([{ url: server.url }]);
    const failing = () => {
      record(fight);
      expect(alerting.counts()[0].pending).toBe(1);
      throw new Error('disk full');
    };
    expect(() => inTransaction(db, failing)).toThrow('disk full');
    expect(await alerting.drain()).toBe(0);
    expect(server.requests).toEqual([]);
  });

  it('sends a firing alert to Alertmanager again each minute, with a later end', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const server = await startReceiver();
    const { alerting, record } = run([{ type: 'alertmanager', url: server.url }]);
    record(fight);
    await alerting.drain();
    vi.setSystemTime(Date.now() + 60_000);
    await server.received(2);
    const [[first], [second]] = server.requests.map(({ json }) => json);
    expect(second.labels).toEqual(first.labels);
    expect(Date.parse(second.endsAt) - Date.parse(first.endsAt)).toBeGreaterThanOrEqual(60_000);
  });

  it('rests after a slow pass, yet misses neither an open incident nor one that is already over', async () => {
    let clock = 0;
    const slow = vi.spyOn(performance, 'now').mockImplementation(() => {
      clock += 500;
      return clock;
    });
    onTestFinished(() => slow.mockRestore());
    const server = await startReceiver();
    const { alerting, record } = run([{ url: server.url }]);
    record(other);
    record(incident({ kind: 'hot-loop', object: { name: 'later' } }));
    expect(alerting.counts()[0].pending).toBe(1);
    record(over);
    slow.mockRestore();
    await alerting.drain();
    expect(server.types().sort()).toEqual([...Array(3).fill('incident.opened'), 'incident.resolved']);
  });

  it('reports a database that fails', async () => {
    const { db, running } = run([{ url: (await startReceiver()).url }]);
    db.close();
    await expect(running).rejects.toThrow('not open');
  });

  it('backs off by doubling, with jitter, up to five minutes', () => {
    expect([1, 2, 3, 10, 5000].map((failures) => backoff(failures, 1))).toEqual([1e3, 2e3, 4e3, 3e5, 3e5]);
    expect(backoff(3, 0)).toBe(2000);
  });
});
