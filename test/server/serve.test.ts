import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, tempDir } from '../support/cli.js';
import { incident } from '../support/incidents.js';
import { startServe } from '../support/serve.js';
import { serving } from './support.js';

test('serve listens on loopback, checks Host, keeps its port, and stops cleanly', async () => {
  const { path } = serving([incident()]);
  const { url, child, done } = await startServe(path);
  const { hostname, port } = new URL(url);
  expect(hostname).toBe('127.0.0.1');
  expect(await (await fetch(`${url}api/v1/incidents`)).json()).toMatchObject({ total: 1 });

  const refused = await new Promise((resolve) => get(url, { headers: { host: 'rebound.example' } }, resolve));
  expect(refused.resume().statusCode).toBe(403);

  const second = await runCli(['serve', '--db', path, '--port', port]);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('EADDRINUSE') });

  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

// With no database, the command could not listen even if it missed the mistake.
test.each([
  [['--host', '0.0.0.0'], 'KUBEFLAP_SERVE_TOKEN'],
  [['--allow-host', 'https://flap.example'], 'without a scheme'],
  [[], 'no database at'],
])('serve %j exits 2', async (flags, reason) => {
  const result = await runCli(['serve', '--db', join(tempDir(), 'missing.db'), ...flags]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(reason) });
});
