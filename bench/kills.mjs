// Kills `kubeflap tail` at random moments while its log grows, and compares the outcome with that of an unbroken run.
import { deepStrictEqual, ok } from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const LOG = gunzipSync(readFileSync(new URL('../demo/audit.log.gz', import.meta.url)));
/** Long enough for the first commit and the next, and for alerts to be on their way. */
const LONGEST_LIFE_MS = 1500;

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } },
});
const kills = Number(values.kills);
let seed = Number(values.seed);
if (!(Number.isInteger(kills) && kills > 0 && seed > 0)) {
  console.error('usage: npm run bench:kills -- [--kills 200] [--seed 1]');
  process.exit(2);
}

function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Takes its time to answer, so that some kills fall between a message and its record. */
async function startReceiver() {
  const receiver = { messages: new Map(), repeats: 0 };
  const server = createServer(async (request, response) => {
    const message = await json(request).catch(() => undefined);
    const id = request.headers['webhook-id'];
    if (message && receiver.messages.has(id)) receiver.repeats++;
    if (message) receiver.messages.set(id, message);
    setTimeout(() => response.end(), 100);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/` });
}

/** The incidents, and for each the alert messages that opened and ended it. */
async function run(kills) {
  const cwd = mkdtempSync(join(tmpdir(), 'kubeflap-kills-'));
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true }));
  const receiver = await startReceiver();
  const start = (...more) => {
    const args = [CLI, 'tail', 'audit.log', '--from-beginning', '--webhook', receiver.url, ...more];
    const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
    return { child, started: once(child.stderr, 'data'), ended: once(child, 'close') };
  };
  // The cuts fall anywhere, also inside a line.
  const cut = (index) => Math.floor((LOG.length * index) / (kills + 1));
  for (let index = 0; index <= kills; index++) {
    appendFileSync(join(cwd, 'audit.log'), LOG.subarray(cut(index), cut(index + 1)));
    if (index === kills) break;
    const { child, started, ended } = start();
    // One kill in ten comes while it opens its database.
    if (random() > 0.1) await started;
    await sleep(random() * LONGEST_LIFE_MS);
    child.kill('SIGKILL');
    deepStrictEqual(await ended, [null, 'SIGKILL']);
  }
  deepStrictEqual(await start('--exit-at-end').ended, [0, null]);

  const list = execFileSync(process.execPath, [CLI, 'incidents', 'list', '--format', 'json'], {
    cwd,
    maxBuffer: 2 ** 28,
  });
  const { incidents } = JSON.parse(list);
  const groupOf = new Map(incidents.map(({ id, groupId }) => [id, groupId]));
  const alerts = new Map();
  for (const { type, alert, incidents: listed } of receiver.messages.values()) {
    const known = alerts.get(alert.key) ?? { types: [], groups: new Set() };
    alerts.set(alert.key, known);
    // Whether a group grows or worsens after its first message depends on how fast the log arrives.
    if (type !== 'incident.worsened') known.types.push(type);
    for (const { id } of listed) if (groupOf.has(id)) known.groups.add(groupOf.get(id));
  }
  // So does whether an incident is announced before it turns out to be the effect of another. It must then be ended.
  const [lasting, withdrawn] = [true, false].map((wanted) =>
    [...alerts.values()].filter(({ groups }) => groups.size > 0 === wanted),
  );
  for (const { types } of withdrawn) deepStrictEqual(types, ['incident.opened', 'incident.resolved']);
  const told = lasting.map(({ types, groups }) => `${[...groups].sort()}: ${types}`).sort();
  return { incidents, told, repeats: receiver.repeats, withdrawn: withdrawn.length };
}

const unbroken = await run(0);
ok(unbroken.told.length > 0);
const broken = await run(kills);
deepStrictEqual(broken.incidents, unbroken.incidents);
deepStrictEqual(broken.told, unbroken.told);
console.log(
  `After ${kills} kills: the same ${broken.incidents.length} incidents and ${broken.told.length} alerts as an unbroken run. ` +
    `${broken.repeats} messages came again under the same ID, and ${broken.withdrawn} further alerts were withdrawn.`,
);
