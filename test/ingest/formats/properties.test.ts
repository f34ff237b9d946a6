import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyzeSource } from '../../../src/batch/analyze.js';
import { DetectionSettings } from '../../../src/detect/settings.js';
import { LineSplitter, WHOLE_LINE_BYTES } from '../../../src/ingest/formats/lines.js';
import { Report } from '../../../src/model/report.js';
import { decode, EXPORTS, fight, gkeEntry } from '../../support/exports.js';
import { jsonLines } from '../../support/log.js';

const seed = 20_260_302;
const events = fight(1);
const forms = fc.constantFrom(...Object.values(EXPORTS));
const sizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1, maxLength: 5 });
const noise = fc.constantFrom('', '"', '\\', '\n', '\r', '{', '}', '[', ']', ',', ':', '\0', '\xff', '- ', '\n---\n');
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(40), noise), { maxLength: 6 });

function mutate(text, changes) {
  let bytes = Buffer.from(text);
  for (const [at, removed, inserted] of changes) {
    const start = at % (bytes.length + 1);
    bytes = Buffer.concat([bytes.subarray(0, start), Buffer.from(inserted, 'latin1'), bytes.subarray(start + removed)]);
  }
  return bytes;
}

test('any chunking of any export, damaged or not, gives the same result and never throws', () => {
  // The decoder gathers the start of its input before it reads any, so blank lines push the events past that.
  const padded = (text) => text.replace('\n', `\n${' '.repeat(65_000)}\n`);
  fc.assert(
    fc.property(forms, edits, sizes, (render, changes, sizes) => {
      const input = Buffer.from(padded(mutate(render(events), changes).toString('latin1')), 'latin1');
      expect(decode(input, { sizes })).toEqual(decode(input, { sizes: [input.length] }));
    }),
    { seed, numRuns: 150 },
  );
});

test('damage to one line loses no other line', () => {
  const [first, second, third] = events;
  const lineForms = fc.constantFrom('API server lines', 'logs tail', 'Fluent Bit', 'an Azure storage blob', 'logcli');
  fc.assert(
    fc.property(lineForms, edits, fc.nat(), (form, changes, cut) => {
      const damaged = mutate(EXPORTS[form]([second]), changes);
      const parts = [
        EXPORTS[form]([first]),
        damaged.subarray(0, cut % (damaged.length * 2)),
        '\n',
        EXPORTS[form]([third]),
      ];
      const { ids } = decode(Buffer.concat(parts.map((part) => Buffer.from(part))));
      expect([ids[0], ids.at(-1)]).toEqual([first.auditID, third.auditID]);
    }),
    { seed, numRuns: 300 },
  );
});

test('lines are split alike in any chunking, also past the length of a whole line', () => {
  const lengths = [0, 5, WHOLE_LINE_BYTES, WHOLE_LINE_BYTES + 1, 2 * WHOLE_LINE_BYTES + 7];
  const input = Buffer.from(lengths.map((length) => 'x'.repeat(length)).join('\n'));
  fc.assert(
    fc.property(fc.integer({ min: 100_000, max: input.length }), (size) => {
      const parts = [];
      const splitter = new LineSplitter({
        line: (bytes, line, ended) => parts.push([bytes.length, line, ended]),
        end() {},
      });
      for (let start = 0; start < input.length; start += size) splitter.write(input.subarray(start, start + size));
      splitter.end();
      expect(parts).toEqual([
        [0, 1, true],
        [5, 2, true],
        [WHOLE_LINE_BYTES, 3, true],
        [WHOLE_LINE_BYTES, 4, false],
        [1, 4, true],
        [WHOLE_LINE_BYTES, 5, false],
        [WHOLE_LINE_BYTES, 5, false],
        [7, 5, true],
      ]);
    }),
    { seed, numRuns: 15 },
  );
});

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

test('events with a value of the wrong type anywhere still give a valid report', async () => {
  const awkward = [
    null,
    -1,
    1e300,
    '',
    '__proto__',
    true,
    [],
    [[]],
    [{ path: { toString: 1 }, value: 1 }],
    { toString: 1 },
  ];
  const logs = [fight(4), JSON.parse(JSON.stringify(fight(4).map(gkeEntry)))];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...logs),
      fc.noBias(fc.nat()),
      fc.constantFrom(...awkward),
      fc.boolean(),
      async (log, at, value, everywhere) => {
        const changed = structuredClone(log);
        const paths = pathsIn(changed[2]);
        const path = paths[at % paths.length];
        for (const event of everywhere ? changed : [changed[2]]) {
          const parent = path.slice(0, -1).reduce((object, key) => object?.[key], event);
          if (parent) parent[path.at(-1)] = value;
        }
        const { records } = decode(jsonLines(changed));
        const source = async (sink) => records.forEach(sink.record);
        Report.parse(await analyzeSource(source, { settings: DetectionSettings.parse({}) }));
      },
    ),
    { seed, numRuns: 200 },
  );
});
