import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('a few kills of tail leave the incidents and alerts of an unbroken run', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['bench/kills.mjs', '--kills', '8']);
  expect(stdout).toMatch(/^After 8 kills: the same [1-9]\d* incidents/);
});
