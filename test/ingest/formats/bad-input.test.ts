import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MAX_EVENT_BYTES } from '../../../src/ingest/formats/limits.js';
import { Intake } from '../../../src/ingest/intake.js';
import { aksId, aksRecord, aksRow, csv, decode, EXPORTS, fight } from '../../support/exports.js';
import { jsonLines } from '../../support/log.js';

const json = JSON.stringify;
const [first, second, third] = fight(1);
const outer = [first.auditID, third.auditID];
const around = (text) => `${json(first)}\n${text}\n${json(third)}\n`;

describe('a bad line costs only itself', () => {
  test.each(['garbage', '{', '[', '{"a":[', '{"items":[{"a":1', '}', '{"a":NaN}', '\0\0\0', 'x"}],"a":{"b":1}}'])(
    '%j',
    (line) => {
      expect(decode(around(line))).toMatchObject(
        line === '['
          ? { ids: outer, skips: [expect.stringContaining('malformed')] }
          : { ids: outer, skips: ['malformed@2'] },
      );
    },
  );

  test('wherever an event is cut', () => {
    const text = json({ ...second, requestReceivedTimestamp: undefined, stageTimestamp: undefined });
    for (let length = 1; length < text.length; length++)
      expect(decode(around(text.slice(0, length)))).toMatchObject({ ids: outer, skips: ['malformed@2'] });
  });

  test('wherever an indented event is cut', () => {
    const lines = json(second, null, 2).split('\n');
    for (let count = 1; count < lines.length; count++) {
      const { ids, skips } = decode([json(first, null, 2), ...lines.slice(0, count), json(third, null, 2)].join('\n'));
      expect([ids, skips.length]).toEqual([outer, 1]);
    }
  });

  test.each(['an indented array', 'filter-log-events', 'gcloud logging read --format=json', 'gcloud logging read'])(
    'inside %s',
    (form) => {
      const { ids, skips } = decode(EXPORTS[form]([first, second, third]).replace(second.auditID, '"\n]"'));
      expect(ids).toEqual(outer);
      expect(skips[0]).toMatch(/^malformed/);
    },
  );

  test('but damage inside a document of one line costs the rest of it, with a warning', () => {
    expect(decode(json([first, second, third]).replace(second.auditID, '"'))).toMatchObject({
      ids: [first.auditID],
      skips: ['malformed@1'],
      warnings: [expect.stringContaining('are lost')],
    });
  });

  test('a CSV row whose quote is never closed', () => {
    const rows = EXPORTS['Logs Insights CSV']([first, second, third]).split('\n');
    rows[2] = rows[2].slice(0, 60);
    expect(decode(rows.join('\n'))).toMatchObject({ ids: outer, skips: ['malformed@3'] });
  });

  test("another component's line is told from a broken one", () => {
    const line = '2026-03-02T09:00:00.000Z I0302 09:00:00.000000 1 scheduler.go:12] "Bound" pod={a b}';
    expect(decode(around(`${line}\n{"level":"info"}`)).skips).toEqual(['not-audit-event@2', 'not-audit-event@3']);
  });
});

describe('a cut event is a write without bodies', () => {
  const text = json(second);
  const head = text.slice(0, text.indexOf('"responseObject"') + 60);
  const stamped = Date.parse(second.stageTimestamp);
  const tail = text.slice(text.indexOf('"requestReceivedTimestamp"') - 9);
  const skipped = { requestObject: 'skipped-too-big-size-object', responseObject: 'skipped-too-big-size-object' };

  test.each([
    ['by CloudWatch', json({ events: [{ timestamp: stamped, message: `${head}[Truncated...]` }] }), stamped],
    ['in its middle', `${head}[Truncated...]${tail}\n`, stamped - 10],
    ['in logs tail', `${second.stageTimestamp} audit-1 ${head}\n`, stamped],
    ['by AKS', json(aksRecord(second, aksId(), head)), stamped],
    ['in a CSV', csv([{ TimeGenerated: second.stageTimestamp, log_s: head }]), stamped],
    ['in AKSAudit', json(aksRow({ ...second, ...skipped }, { cell: (value) => value })), stamped - 10],
    ['inside a column', json({ ...aksRow(second), RequestObject: '{"spec":', ResponseObject: '{"ki' }), stamped - 10],
  ])('%s', (_, input, time) => {
    const { records, skips } = decode(input);
    const write = new Intake({ hashKey: Buffer.from('key') }).accept(records[0]);
    expect([records.length, skips]).toEqual([1, []]);
    expect(write).toMatchObject({ time, verb: 'patch', object: { name: 'web' }, actor: { manager: 'green' } });
    expect([write.request, write.response]).toEqual([undefined, undefined]);
  });

  test('unless its outcome is lost', () => {
    const message = text.slice(0, text.indexOf('"code"'));
    expect(decode(json({ timestamp: stamped, message }))).toMatchObject({ ids: [], skips: ['malformed@1'] });
  });
});

describe('limits', () => {
  const sized = (bytes) => ({ ...second, note: 'x'.repeat(bytes - Buffer.byteLength(json({ ...second, note: '' }))) });
  const nested = (levels) => `${json(second).slice(0, -1)},"note":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
  const huge = sized(MAX_EVENT_BYTES + 1000);

  test('an event of exactly 16 MiB is read', () => {
    expect(decode(jsonLines([sized(MAX_EVENT_BYTES)])).ids).toEqual([second.auditID]);
  });

  test.each(['API server lines', 'a compact array', 'Logs Insights CSV', 'gcloud logging read'])(
    'a larger one is skipped in %s',
    (form) => {
      const small = EXPORTS[form]([first, { ...second, userAgent: 'PADDING' }, third]);
      const { ids, skips } = decode(small.replace('PADDING', huge.note + 'x'.repeat(2000)));
      expect([ids, skips]).toEqual([outer, [expect.stringContaining('too-large')]]);
    },
  );

  test('also inside base64 and gzip', () => {
    const data = gzipSync(json(huge), { level: 1 }).toString('base64');
    expect(decode(around(json({ awslogs: { data } })))).toMatchObject({ ids: outer, skips: ['too-large@2'] });
  });

  test('200 levels are read, and deeper ones skipped', () => {
    expect(decode(around(nested(200))).ids).toHaveLength(3);
    for (const levels of [201, 100_000]) {
      expect(decode(around(nested(levels)))).toMatchObject({ ids: outer, skips: ['too-deep@2'] });
      const array = `[\n${json(first)},${nested(levels)},${json(third)}]`;
      expect(decode(array)).toMatchObject({ ids: outer, skips: ['too-deep@2'] });
    }
  });

  test('YAML is refused as soon as it nests too deep', () => {
    expect(decode(`auditID: a\nnote: ${'['.repeat(1e6)}\n`).skips).toEqual(['too-deep@1']);
  });

  test('a YAML alias that contains itself is skipped', () => {
    expect(decode('&e\nauditID: a\nstage: b\nverb: c\nself: *e\n').skips).toEqual(['too-deep@1']);
  });
});

test.each(['API server lines', 'an indented array', 'a YAML list', 'AKSAudit from az'])(
  '__proto__ is just a key in %s',
  (form) => {
    const requestObject = JSON.parse('{"__proto__":{"polluted":true},"constructor":1}');
    const [{ event }] = decode(EXPORTS[form]([{ ...second, requestObject }])).records;
    expect(json(event.requestObject)).toBe('{"__proto__":{"polluted":true},"constructor":1}');
    expect({}.polluted).toBeUndefined();
  },
);

test('nesting inside an annotation is held to the limit too', () => {
  const manifest = `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`;
  const metadata = {
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': manifest },
    managedFields: [{ manager: 'a' }, { manager: 'b' }],
  };
  const event = { ...second, requestURI: '/?force=true', responseObject: { metadata } };
  const write = new Intake({ hashKey: Buffer.from('key') }).accept({ event, bytes: 1 });
  expect(write.ownership).toHaveProperty('entries');
  expect(write.ownership).not.toHaveProperty('lastApplied');
});
