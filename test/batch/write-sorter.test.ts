import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { WriteSorter } from '../../src/batch/write-sorter.js';
import { Intake } from '../../src/ingest/intake.js';
import { compareWrites } from '../../src/model/write.js';
import { tempDir } from '../support/cli.js';
import { fight } from '../support/exports.js';

const intake = new Intake({ hashKey: Buffer.from('key') });
const writes = fight(150)
  .map((event) => intake.accept({ event, bytes: 1000 }))
  .sort(compareWrites);

afterEach(() => vi.unstubAllEnvs());

test('any order and any amount of memory give the same timeline', () => {
  const shuffled = fc.shuffledSubarray(writes, { minLength: writes.length });
  fc.assert(
    fc.property(shuffled, fc.constantFrom(0, 7000, 290_000, 1e9), (input, memory) => {
      const sorter = new WriteSorter(memory);
      for (const write of input) sorter.add(write);
      expect(JSON.stringify([...sorter.sorted()])).toBe(JSON.stringify(writes));
      sorter.close();
    }),
    { seed: 4, numRuns: 16 },
  );
});

test('what is spilled has no name on disk', () => {
  const folder = tempDir();
  vi.stubEnv('TMPDIR', folder);
  const sorter = new WriteSorter(0);
  sorter.add(writes[0]);
  expect(readdirSync(folder)).toEqual([]);
  sorter.close();
});

test('a temporary folder that cannot be written is explained', () => {
  vi.stubEnv('TMPDIR', `${tempDir()}/missing`);
  expect(() => new WriteSorter(0).add(writes[0])).toThrow(/ENOENT.*Set TMPDIR/);
});
