import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { dateOrderOf, parseDate, readTime } from '../../../src/ingest/formats/dates.js';
import { decodeMessage } from '../../../src/ingest/formats/decoder.js';
import { Intake } from '../../../src/ingest/intake.js';
import { aksRow, csv, decode, EXPORTS, fight, gkeEntry, NAMED_EXPORTS } from '../../support/exports.js';
import { jsonLines } from '../../support/log.js';

const events = fight(2);

function writesOf(records) {
  const intake = new Intake({ hashKey: Buffer.from('key') });
  // GKE has only one time for each request, and a translated event has another size.
  return records.map((record) => ({ ...intake.accept(record), bytes: 0, completedAt: 0 }));
}

test.each(Object.keys(EXPORTS))('%s gives the writes of the plain log', (form) => {
  const cluster = form in NAMED_EXPORTS ? 'prod' : undefined;
  const { records, skips } = decode(EXPORTS[form](events));
  expect(skips).toEqual([]);
  expect(writesOf(records)).toEqual(writesOf(events.map((event) => ({ event, bytes: 0, cluster }))));
});

test.each(['API server lines', 'an indented array', 'logs tail', 'Event Hubs', 'Logs Insights CSV'])(
  "%s: a record's size is that of the event alone",
  (form) => {
    const sizes = decode(EXPORTS[form](events)).records.map(({ bytes }) => bytes);
    expect(sizes).toEqual(events.map((event) => Buffer.byteLength(JSON.stringify(event))));
  },
);

test('a document yields its events before it ends', () => {
  const cut = EXPORTS['AzureDiagnostics from the API'](events).slice(0, -400);
  expect(decode(cut).ids).toEqual(events.slice(0, -1).map(({ auditID }) => auditID));
});

test('a Logs Insights row with fields copied from the event is read from its message', () => {
  const [{ auditID, stage, verb }] = events;
  expect(decode(JSON.stringify([{ auditID, stage, verb, '@message': events[0] }])).records[0].event).toEqual(events[0]);
});

test('a table copied with tabs and no quoting is read', () => {
  const rows = events.map((event) => `${event.stageTimestamp}\t${JSON.stringify(event)}\n`);
  expect(decode(`@timestamp\t@message\n${rows.join('')}`).records.map(({ event }) => event)).toEqual(events);
});

describe('a message', () => {
  function decodeOne(bytes, origin) {
    const found = [];
    decodeMessage(
      bytes,
      { record: ({ cluster }) => found.push(cluster), skip: (reason) => found.push(reason) },
      origin,
    );
    return found;
  }

  test("takes its transport's cluster unless it names one", () => {
    expect(decodeOne(Buffer.from(JSON.stringify(events[0])), { cluster: 'edge' })).toEqual(['edge']);
    const named = Buffer.from(EXPORTS['Event Hubs'](events.slice(0, 1)));
    expect(decodeOne(named, { cluster: 'edge' })).toEqual(['PROD']);
  });

  test('may be gzipped twice', () => {
    expect(decodeOne(gzipSync(gzipSync(EXPORTS['subscription messages'](events.slice(0, 2)))))).toEqual([
      'Prod',
      'Prod',
    ]);
  });

  test('that is broken gzip is counted', () => {
    expect(decodeOne(Buffer.from([0x1f, 0x8b, 1, 2, 3]))).toEqual(['malformed']);
  });

  test("from CloudWatch's health check is nothing", () => {
    const control = { messageType: 'CONTROL_MESSAGE', logEvents: [{ message: 'CWL CONTROL MESSAGE' }] };
    expect(decodeOne(Buffer.from(JSON.stringify(control)))).toEqual([]);
  });
});

describe('a GKE entry', () => {
  function writeOf(payload, labels = {}) {
    const entry = gkeEntry(events[1]);
    const changed = { ...entry, labels, protoPayload: { ...entry.protoPayload, response: undefined, ...payload } };
    return writesOf(decode(JSON.stringify(changed)).records)[0];
  }

  test.each([
    ['core/v1/namespaces/shop', { group: '', resource: 'namespaces', namespace: '', name: 'shop' }, ''],
    ['core/v1/namespaces/shop/finalize', { resource: 'namespaces', namespace: '', name: 'shop' }, 'finalize'],
    ['core/v1/namespaces/shop/pods/web/status', { resource: 'pods', namespace: 'shop', name: 'web' }, 'status'],
    ['core/v1/namespaces/shop/pods', { resource: 'pods', namespace: 'shop', name: '' }, ''],
    ['storage.k8s.io/v1/csinodes/a', { group: 'storage.k8s.io', resource: 'csinodes', namespace: '', name: 'a' }, ''],
  ])('addresses %s', (resourceName, object, subresource) => {
    expect(writeOf({ resourceName })).toMatchObject({ object, subresource });
  });

  test('has its gRPC code read as an HTTP code', () => {
    expect(writeOf({ status: { code: 10 } }).rejection).toEqual({ code: 409, reason: 'Conflict' });
    expect(writeOf({ status: { code: 13 } }).rejection).toEqual({ code: 500 });
  });

  test('is a dry run by its label', () => {
    expect(writeOf({}, { 'command.gke.io/dryRun': 'All' }).dryRun).toBe(true);
  });

  test('that patches with a whole manifest is an apply', () => {
    expect(writeOf({ request: events[0].requestObject })).toMatchObject({
      mode: 'server-side-apply',
      actor: { manager: 'green' },
    });
  });

  test('of another service is no audit event', () => {
    const entry = { protoPayload: { serviceName: 'compute.googleapis.com', methodName: 'v1.compute.disks.delete' } };
    expect(decode(jsonLines([entry])).skips).toEqual(['not-audit-event@1']);
  });
});

describe('dates', () => {
  test.each([
    ['3/14/2026, 12:04:05.120 AM', '2026-03-14T00:04:05.120Z'],
    ['3/14/2026 12:04:05\u202fPM', '2026-03-14T12:04:05.000Z'],
    ['14/03/26, 3:04:05 p. m.', '2026-03-14T15:04:05.000Z'],
    ['2.3.2026, 15:04:05,5', '2026-03-02T15:04:05.500Z'],
    ['3/3/2026 15.04.05', '2026-03-03T15:04:05.000Z'],
    ['2026/3/2 15:04:05', '2026-03-02T15:04:05.000Z'],
    ['2026-03-02T15:04:05.1234567+0530', '2026-03-02T09:34:05.123Z'],
    [1772463845.5, '2026-03-02T15:04:05.500Z'],
    ['1772463845500000000', '2026-03-02T15:04:05.500Z'],
  ])('%s is %s', (value, iso) => {
    expect(readTime(value)).toBe(Date.parse(iso));
  });

  test('3/2/2026 is never guessed', () => {
    expect(dateOrderOf('3/2/2026, 9:00:00 AM')).toBe('either');
    expect(parseDate('3/2/2026, 9:00:00 AM')).toBeUndefined();
  });

  const portal = (dates, suffix = ' [UTC]') =>
    csv(dates.map((date, i) => aksRow(events[i], { spell: () => date, suffix })));
  const days = ({ records }) => records.map(({ event }) => event.requestReceivedTimestamp.slice(0, 10));

  test('an ambiguous one is refused until it is settled', () => {
    const file = portal(['3/2/2026, 9:00:00.000 AM']);
    expect(decode(file).skips).toEqual(['ambiguous-date@2']);
    expect(days(decode(file, { dateOrder: 'day-first' }))).toEqual(['2026-02-03']);
    expect(days(decode(file, { dateOrder: 'month-first' }))).toEqual(['2026-03-02']);
  });

  test('a later row settles earlier ones', () => {
    expect(days(decode(portal(['12/3/2026 23:59:00', '13/3/2026 0:01:00'])))).toEqual(['2026-03-12', '2026-03-13']);
  });

  test('one that a spreadsheet rounded to the minute cannot order writes', () => {
    expect(decode(portal(['3/14/2026 9:00'])).skips).toEqual(['unreadable-date@2']);
  });

  test('local time gets a warning', () => {
    expect(decode(portal(['3/14/2026 9:00:00'], ' [Local Time]')).warnings).toEqual([expect.stringContaining('UTC')]);
  });
});
