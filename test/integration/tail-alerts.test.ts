import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withDatabase } from '../../src/store/database.js';
import { listIncidents } from '../../src/store/incidents.js';
import { fightLog, folderWith, jsonLines, pipeline, playFight } from '../alerts/fight.js';
import { runCli, startCli } from '../support/cli.js';
import { Log } from '../support/log.js';
import { hang, startReceiver } from '../support/receiver.js';

const TAIL = ['tail', '--pipeline', 'p.yaml', '--from-beginning'];
const stored = (cwd) => withDatabase(join(cwd, 'kubeflap.db'), { create: false }, (db) => listIncidents(db));

test('kill -9 between sending and recording loses nothing, and the repeat has the same ID', async () => {
  const log = playFight(new Log());
  log.idle(600);
  const server = await startReceiver([hang, 500]);
  const cwd = folderWith({ 'audit.log': jsonLines(log.events) });
  const args = ['tail', 'audit.log', '--from-beginning', '--exit-at-end', '--webhook', server.url];
  const first = startCli(args, { cwd });
  await server.received(1);
  first.child.kill('SIGKILL');
  await first.done;

  expect((await runCli(args, { cwd })).code).toBe(0);
  expect(server.types()).toEqual(['incident.opened', 'incident.opened', 'incident.opened', 'incident.resolved']);
  const repeats = server.requests.slice(0, 3).map(({ headers, body }) => headers['webhook-id'] + body);
  expect(new Set(repeats).size).toBe(1);

  expect((await runCli(args, { cwd })).code).toBe(0);
  expect(server.requests).toHaveLength(4);
});

test('a running tail follows a silence, and a refusal shows with the incident', async () => {
  const [quiet, refusing] = [await startReceiver(), await startReceiver([], 410)];
  const receivers = [
    { name: 'quiet', type: 'webhook', url: quiet.url },
    { name: 'gone', type: 'webhook', url: refusing.url },
  ];
  const cwd = folderWith({ 'audit.log': '', 'p.yaml': pipeline(receivers) });
  const incidents = (...args) => runCli(['incidents', ...args], { cwd });
  const { output } = startCli(TAIL, { cwd });
  await vi.waitUntil(() => output.stderr.includes('started'), { timeout: 60_000 });
  const [silence] = JSON.parse(
    (await incidents('silence', 'namespace=shop', '--for', '1h', '--format', 'json')).stdout,
  ).silences;

  appendFileSync(join(cwd, 'audit.log'), fightLog());
  await vi.waitUntil(() => stored(cwd).length > 0, { timeout: 60_000 });
  const removedAfter = Date.now();
  await incidents('silence', '--remove', silence.id);
  await quiet.received(1);
  expect(Date.parse(quiet.requests[0].json.timestamp)).toBeGreaterThan(removedAfter);

  await vi.waitUntil(() => output.stderr.includes('alert refused'), { timeout: 60_000 });
  expect((await incidents('show', stored(cwd)[0].id)).stdout).toContain('opened to gone: refused (HTTP 410)');
});

test('a source that falls silent and comes back is reported', async () => {
  const server = await startReceiver();
  const log = new Log();
  const cwd = folderWith({
    'audit.log': '',
    'p.yaml': pipeline([{ type: 'webhook', url: server.url }], { silenceSeconds: 1 }),
  });
  startCli(TAIL, { cwd });
  await server.received(1);
  const heartbeat = setInterval(() => {
    log.idle(1);
    appendFileSync(join(cwd, 'audit.log'), jsonLines(log.events.slice(-1)));
  }, 100);
  await server.received(2).finally(() => clearInterval(heartbeat));
  expect(server.types().slice(0, 2)).toEqual(['source.stalled', 'source.recovered']);
});
