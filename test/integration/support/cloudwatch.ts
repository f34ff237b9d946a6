import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import * as logs from '@aws-sdk/client-cloudwatch-logs';
import { freePort, run, startService } from './processes.js';

const MOTO = 'moto==5.2.7';
const VENV = fileURLToPath(new URL(`../../../.cache/${MOTO.replace('==', '-')}`, import.meta.url));
const KEYS = { accessKeyId: 'testing', secretAccessKey: 'testing' };
const REGION = 'eu-west-1';

async function install() {
  const marker = join(VENV, 'installed');
  if (existsSync(marker)) return;
  await run('python3', ['-m', 'venv', VENV]);
  await run(join(VENV, 'bin/pip'), ['install', '--quiet', MOTO, 'flask', 'flask-cors']);
  writeFileSync(marker, '');
}

/**
 * moto, an emulator of AWS, behind a relay that adds what the real service does and moto does not: it throttles,
 * cuts pages short and returns empty ones.
 */
export async function startCloudWatch() {
  await install();
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const moto = startService(join(VENV, 'bin/moto_server'), ['--host', '127.0.0.1', '--port', String(port)]);
  const client = new logs.CloudWatchLogsClient({ endpoint, region: REGION, credentials: KEYS });
  await moto.waitUntil('moto answers', () => client.send(new logs.DescribeLogGroupsCommand()));

  const relay = {
    /** Every FilterLogEvents request, with its Authorization header. */
    requests: [],
    /** How many of the next requests to throttle. */
    throttle: 0,
  };
  const server = createServer(async (request, response) => {
    const { host, connection, 'content-length': _, ...headers } = request.headers;
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/x-amz-json-1.1' }).end(JSON.stringify(body));
    let body = await text(request).catch(() => '{}');
    if (String(headers['x-amz-target']).endsWith('FilterLogEvents')) {
      const query = JSON.parse(body);
      relay.requests.push({ ...query, authorization: headers.authorization });
      if (relay.throttle > 0) {
        relay.throttle--;
        return answer(400, { __type: 'ThrottlingException', message: 'Rate exceeded' });
      }
      // An empty page comes between each two of moto's.
      if (query.nextToken && !query.nextToken.startsWith('+'))
        return answer(200, { events: [], nextToken: `+${query.nextToken}` });
      body = JSON.stringify({ ...query, limit: 7, nextToken: query.nextToken?.slice(1) });
    }
    const upstream = await fetch(endpoint, { method: 'POST', headers, body }).catch(
      () => new Response('', { status: 502 }),
    );
    response
      .writeHead(upstream.status, { 'content-type': upstream.headers.get('content-type') })
      .end(await upstream.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return Object.assign(relay, {
    /** Points the SDK at the relay, and away from any real credentials. */
    env: {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
    },
    /** Returns the way to log audit events, each under the time at which it ended, to a stream of its own. */
    async createCluster(name: string) {
      const logGroupName = `/aws/eks/${name}/cluster`;
      await client.send(new logs.CreateLogGroupCommand({ logGroupName }));
      let streams = 0;
      return async (events) => {
        const stream = { logGroupName, logStreamName: `kube-apiserver-audit-${streams++}` };
        const logEvents = events.map((event) => ({
          timestamp: Date.parse(event.stageTimestamp),
          message: JSON.stringify(event),
        }));
        await client.send(new logs.CreateLogStreamCommand(stream));
        await client.send(new logs.PutLogEventsCommand({ ...stream, logEvents }));
      };
    },
    async stop() {
      client.destroy();
      server.close().closeAllConnections();
      await moto.stop();
    },
  });
}
