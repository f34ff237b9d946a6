import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { analyzeSource } from '../../src/batch/analyze.js';
import { PARALLEL_LIMITS, ParallelAnalysis } from '../../src/batch/parallel/analysis.js';
import { DetectionSettings } from '../../src/detect/settings.js';
import { logFiles } from '../../src/sources/log-files.js';
import { spread } from '../detect/wider.js';
import { CLI, runCli, tempDir } from '../support/cli.js';
import { controller, jsonLines, object, play, START } from '../support/log.js';

const settings = DetectionSettings.parse({});
/** It also has every line parsed. */
const GENERAL = { ...PARALLEL_LIMITS, fewestBytes: Number.POSITIVE_INFINITY };
const ALWAYS = { ...PARALLEL_LIMITS, fewestBytes: 0, rangeBytes: 5000, threads: 1 };
const DECOY = {
  verb: 'get',
  text: '"verb":"get","requestReceivedTimestamp":"2020-01-01T00:00:00.000000Z" é',
  objectRef: { resource: 'pods', namespace: 'elsewhere' },
  requestReceivedTimestamp: '2020-01-01T00:00:00.000000Z',
  stageTimestamp: '2020-01-01T00:00:00.000000Z',
};

/** Two fights, of which one ends long before the log does, with a read and an early stage for every write. */
const EVENTS = play((log) => {
  const [a, b] = [controller('a', { pod: 'a-1' }), controller('b')];
  const fight = (target) => {
    log.create(a, target);
    log.every(20, 5, () => {
      log.patch(a, target, { spec: { size: 1 } });
      log.patch(b, target, { spec: { size: 2 } });
    });
  };
  fight(object('example.com/v1', 'Widget', 'shop/first', { spec: DECOY }));
  log.idle(900);
  fight(object('v1', 'Namespace', 'second/second'));
}).flatMap((write) => {
  const { requestObject, responseObject, ...bare } = write;
  return [
    { ...bare, level: 'Metadata', stage: 'RequestReceived' },
    write,
    { ...write, verb: 'get', requestObject: undefined },
    { ...bare, level: 'Request', verb: 'list' },
  ];
});

const cut = (line, at) => line.slice(0, 1 + (at % (line.length - 1)));
const respell = (change) => (line) => JSON.stringify(change(JSON.parse(line)));
const MISHAPS = {
  cut,
  gluedToTheNext: (line, at) => cut(line, at) + JSON.stringify(EVENTS[at % EVENTS.length]),
  repeated: (line) => `${line}\n${line}`,
  carriageReturn: (line) => `${line}\r`,
  blankAfter: (line) => `${line}\n  `,
  garbageAfter: (line) => `${line}\nlog rotated`,
  prefixed: (line) => `2026-03-02T09:00:00Z node-1 ${line}`,
  indented: (line) => JSON.stringify(JSON.parse(line), null, 2),
  milliseconds: (line) => line.replaceAll('000Z', 'Z'),
  reordered: respell((event) => Object.fromEntries(Object.entries(event).reverse())),
  ofAnotherCluster: respell((event) => ({ ...event, cluster: 'Other' })),
  enveloped: respell((event) => ({ log: JSON.stringify(event), cluster: 'other' })),
  listed: respell((event) => ({ kind: 'EventList', items: [event, event] })),
  withoutTimes: respell(({ requestReceivedTimestamp, stageTimestamp, ...event }) => event),
  withoutObject: respell(({ objectRef, ...event }) => event),
  annotated: respell((event) => ({ ...event, annotations: { note: DECOY.text } })),
};

function save(folder, files) {
  return files.map((content, i) => {
    writeFileSync(join(folder, `${i}.log`), content);
    return join(folder, `${i}.log`);
  });
}

async function run(paths, limits, options = {}) {
  const warnings = [];
  const files = logFiles(paths, { onWarning: (message) => warnings.push(message) });
  const source = limits === GENERAL ? (sink) => files({ ...sink, passive: undefined, writeLine: undefined }) : files;
  return { report: await analyzeSource(source, { settings, limits, ...options }), warnings: warnings.sort() };
}

/** Whether the two passes gave the result, each time that they were tried. */
function watchOutcomes() {
  const spy = vi.spyOn(ParallelAnalysis.prototype, 'detect');
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.settledResults.map(({ value }) => value !== undefined);
}

describe('the two passes over large files', () => {
  it('give the report and the warnings of the general path, whatever the lines hold', async () => {
    const [folder, outcomes] = [tempDir(), watchOutcomes()];
    const mishap = fc.tuple(fc.nat(EVENTS.length - 1), fc.constantFrom(...Object.keys(MISHAPS)), fc.nat(5000));
    const input = fc.record({
      mishaps: fc.array(mishap, { maxLength: 8 }),
      isReversed: fc.boolean(),
      split: fc.integer({ min: 1, max: EVENTS.length - 1 }),
      ending: fc.constantFrom('', '\n'),
      rangeBytes: fc.integer({ min: 700, max: 50_000 }),
      options: fc.constantFrom({}, { cluster: 'Prod' }, { since: START + 30_000, until: START + 1_040_000 }),
    });
    const property = fc.asyncProperty(input, async ({ mishaps, isReversed, split, ending, rangeBytes, options }) => {
      const lines = EVENTS.map((event) => JSON.stringify(event));
      for (const [at, name, seed] of mishaps) lines[at] = MISHAPS[name](JSON.stringify(EVENTS[at]), seed);
      if (isReversed) lines.reverse();
      const paths = save(
        folder,
        [lines.slice(0, split), lines.slice(split)].map((part) => part.join('\n') + ending),
      );
      const expected = await run(paths, GENERAL, options);
      expect(await run(paths, { ...ALWAYS, rangeBytes }, options)).toEqual(expected);
      expect(await run(paths, PARALLEL_LIMITS, options)).toEqual(expected);
    });
    await fc.assert(property, { seed: 9, numRuns: 40 });
    expect(outcomes().filter(Boolean).length).toBeGreaterThan(30);
  });

  it('resolve a fight by the latest write of its cluster, in whichever namespace', async () => {
    const { report } = await run(save(tempDir(), [jsonLines(EVENTS)]), ALWAYS);
    expect(report.incidents.map(({ object, status }) => [object.name, status])).toEqual([
      ['second', 'open'],
      ['first', 'resolved'],
    ]);
  });

  it.each([
    [
      'take a small gzipped file along',
      [jsonLines(EVENTS.slice(40)), gzipSync(jsonLines(EVENTS.slice(0, 40)))],
      [true],
    ],
    ['leave a file with many odd lines alone', [jsonLines(EVENTS) + 'not JSON\n'.repeat(2000)], []],
    ['leave a JSON array alone', [JSON.stringify(EVENTS)], []],
    [
      'give up on a write that is damaged in the middle',
      [jsonLines(EVENTS).replace('"size":2', '"size":'), 'no log'],
      [false],
    ],
  ])('%s', async (_, files, expected) => {
    const [paths, outcomes] = [save(tempDir(), files), watchOutcomes()];
    expect(await run(paths, { ...ALWAYS, mostOddBytes: 10_000 })).toEqual(await run(paths, GENERAL));
    expect(outcomes()).toEqual(expected);
  });

  it('are not used for small input', async () => {
    const outcomes = watchOutcomes();
    await run(save(tempDir(), [jsonLines(EVENTS)]), PARALLEL_LIMITS);
    expect(outcomes()).toEqual([]);
  });

  it('give on worker threads what a pipe gives, also with little address space', async () => {
    const read = { ...EVENTS[3], userAgent: 'x'.repeat(20_000) };
    const copies = Array.from({ length: 20 }, (_, i) =>
      (jsonLines(EVENTS) + jsonLines([read]).repeat(90)).replaceAll('shop', `shop-${i}`),
    );
    const text = copies.join('');
    expect(text.length).toBeGreaterThan(PARALLEL_LIMITS.fewestBytes);
    const [path] = save(tempDir(), [text]);
    const fromFile = await runCli(['analyze', path, '--format', 'json']);
    expect(JSON.parse(fromFile.stdout).incidents).toHaveLength(21);
    expect(fromFile).toEqual(await runCli(['analyze', '--format', 'json'], { input: text }));

    // Room for no instance of the WebAssembly module, and for only some of those that the threads want.
    for (const gigabytes of process.platform === 'linux' ? [8, 24, 36] : []) {
      const script = `ulimit -v ${gigabytes}000000 && exec "$@"`;
      const command = [process.execPath, CLI, 'analyze', path, '--format', 'json'];
      expect(execFileSync('sh', ['-c', script, 'sh', ...command], { encoding: 'utf8' })).toBe(fromFile.stdout);
    }
  });
});

it("the two passes add up one actor's writes across partitions, as one engine does", async () => {
  const outcomes = watchOutcomes();
  const paths = save(tempDir(), [jsonLines(play(spread(30, 20)))]);
  const { report } = await run(paths, ALWAYS);
  expect(outcomes()).toEqual([true]);
  expect(report.incidents).toMatchObject([{ cause: 'no-op', object: { namespace: '', name: '' } }]);
  expect(report).toEqual((await run(paths, GENERAL)).report);
});
