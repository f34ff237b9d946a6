// What goes wrong around kubeflap: the disk, the volume, a file named by mistake.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, runCli, tempDir } from '../support/cli.js';
import { fight } from '../support/exports.js';
import { jsonLines } from '../support/log.js';

function withLog() {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'audit.log'), jsonLines(fight()));
  return cwd;
}

test.each(['html', 'json'])('a %s report that the disk cuts short exits 2', (format) => {
  const command = [process.execPath, CLI, 'analyze', 'audit.log', '--format', format];
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 2; exec "$@" >report', 'sh', ...command], {
    cwd: withLog(),
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot write the output')]);
});

test.each([
  ['analyze', 'audit.log', '--config'],
  ['analyze', 'audit.log', '--alerts'],
  ['tail', '--pipeline'],
])('%s refuses a huge file as its settings (%#)', async (...args) => {
  const cwd = withLog();
  truncateSync(join(cwd, 'audit.log'), 2 ** 32);
  expect(await runCli([...args, 'audit.log'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Is it a log?'),
  });
});

test('incidents list reads a database of any format where it cannot write, and ack says that it cannot', async () => {
  const cwd = withLog();
  await runCli(['analyze', 'audit.log', '--db', 'new.db'], { cwd });
  new Sqlite(join(cwd, 'old.db')).exec(readFileSync('test/fixtures/store/format-1.sql', 'utf8')).close();
  const files = readdirSync(cwd);
  for (const name of files) chmodSync(join(cwd, name), 0o444);
  chmodSync(cwd, 0o555);
  onTestFinished(() => chmodSync(cwd, 0o700));
  // Root may write anywhere.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  const incidents = (...args) =>
    spawnSync(process.execPath, [CLI, 'incidents', ...args, '--format', 'json'], { cwd, encoding: 'utf8', ...user });
  for (const db of ['new.db', 'old.db']) {
    const { stdout, stderr } = incidents('list', '--db', db);
    expect(stderr).toBe('');
    const [{ id }] = JSON.parse(stdout).incidents;
    expect(incidents('ack', id, '--db', db)).toMatchObject({ status: 2, stderr: expect.stringContaining('readonly') });
  }
  expect(readdirSync(cwd)).toEqual(files);
});
