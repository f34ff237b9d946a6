// `npm run kafka [-- PORT]`: a throwaway broker with the demo log in the topic `audit`, until Ctrl-C.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { javaArguments, prepareBroker } from './broker.mjs';

const port = Number(process.argv[2] ?? 9092);
const address = `127.0.0.1:${port}`;
const folder = mkdtempSync(join(tmpdir(), 'kubeflap-kafka-'));
const children = [];
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));

/** Runs Java. Its chatter is shown only if it fails, which ends this script. */
async function java(args, input = '') {
  const child = spawn('java', args);
  children.push(child);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output = (output + text).slice(-10_000);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const [code] = await once(child, 'close');
  if (code === 0) return;
  console.error(output);
  process.exit(1);
}

console.log('Starting Kafka. The first run fetches it with Maven.');
const broker = java(await prepareBroker({ folder, ports: { PLAINTEXT: port, CONTROLLER: port + 1 } }));
const demo = gunzipSync(readFileSync(new URL('../../demo/audit.log.gz', import.meta.url)));
await java(
  javaArguments('org.apache.kafka.tools.ConsoleProducer', '--bootstrap-server', address, '--topic', 'audit'),
  demo,
);
console.log(
  `The demo log is in the topic "audit". Try:\n\n  npx kubeflap tail --kafka ${address} --topic audit --from-beginning\n`,
);
await broker;
