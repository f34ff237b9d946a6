import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UsageError } from '../../../src/base/errors.js';
import { loadHashKey } from '../../../src/ingest/audit/hash-key.js';
import { tempDir } from '../../support/cli.js';

test('replaces a key file that a crash left empty, and then keeps it', () => {
  const database = join(tempDir(), 'kubeflap.db');
  writeFileSync(`${database}.key`, '');
  const key = loadHashKey(database);
  expect(key).toHaveLength(64);
  expect(loadHashKey(database)).toEqual(key);
});

test('a key file that cannot be used is a usage error', () => {
  const database = join(tempDir(), 'kubeflap.db');
  mkdirSync(`${database}.key`);
  expect(() => loadHashKey(database)).toThrow(UsageError);
});
