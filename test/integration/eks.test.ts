import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { fight } from '../support/exports.js';
import { play } from '../support/log.js';
import { batchIncidents, endingAt, tailProject } from '../support/tail.js';
import { startCloudWatch } from './support/cloudwatch.js';

let aws: Awaited<ReturnType<typeof startCloudWatch>>;
beforeAll(async () => {
  aws = await startCloudWatch();
  await aws.createCluster('silent');
});
afterAll(() => aws?.stop());

const MINUTE = 60_000;
const heartbeat = (time: number, auditID: string) =>
  endingAt(
    time,
    play((log) => log.idle(0)),
  ).map((event) => ({ ...event, auditID }));

test('analyze --eks fetches a range once, through empty pages and throttling', async () => {
  const put = await aws.createCluster('Prod');
  const recent = endingAt(Date.now() - MINUTE, fight(12));
  await put(recent);
  await put(endingAt(Date.now() - 180 * MINUTE, fight(6, 'shop/older')));
  // More than the SDK retries by itself.
  aws.throttle = 4;

  const { code, stdout, stderr } = await runCli(['analyze', '--eks', 'Prod', '--since', '1h', '--format', 'json'], {
    env: aws.env,
  });
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).incidents).toEqual(await batchIncidents(recent, '--cluster', 'prod'));
  expect(aws.throttle).toBe(0);
  expect(aws.requests.at(-1)).toMatchObject({
    logGroupName: '/aws/eks/Prod/cluster',
    logStreamNamePrefix: 'kube-apiserver-audit',
    filterPattern: expect.stringContaining('$.verb = "patch"'),
  });
});

test('tail picks up late events, reads none twice, and survives throttling and a kill', async () => {
  const put = await aws.createCluster('late');
  const events = endingAt(Date.now() - 1000, fight(12));
  const [prompt, late] = [0, 1].map((side) => events.filter((_, i) => i % 2 === side));
  await put(prompt);
  const project = tailProject(
    { sources: [{ type: 'eks', cluster: 'late', latenessSeconds: 3000, pollSeconds: 0.2 }] },
    aws.env,
  );
  const first = project.start('--since', '1h');
  await first.hasRead(prompt.length);
  await first.stop('SIGKILL');

  // A second API server's stream turns up, wholly older than the newest event that was read.
  await put(late.slice(0, -1));
  await put(late.slice(-1));
  aws.throttle = 4;
  expect((await project.start('--exit-at-end').done).code).toBe(0);
  expect(project.sources()).toMatchObject([{ name: 'eks:late', events: events.length, late: 0 }]);
  expect(project.incidents()).toEqual(await batchIncidents(events, '--cluster', 'late'));
});

test('while it runs, an event within the lateness is used and a later one is counted', async () => {
  const put = await aws.createCluster('live');
  const source = { type: 'eks', cluster: 'live', latenessSeconds: 10, pollSeconds: 0.2 };
  const project = tailProject({ sources: [source] }, aws.env);
  const tail = project.start('--since', '1h');
  await tail.waitFor(() => aws.requests.some(({ logGroupName }) => logGroupName.includes('/live/')));
  const now = Date.now();
  await put([0, 1, 2].flatMap((i) => heartbeat(now - 2 + i, `prompt-${i}`)));
  await tail.hasRead(3);
  await put(heartbeat(Date.now() - 25_000, 'too-late'));
  await put(heartbeat(now - 100, 'in-time'));

  await tail.hasRead(5);
  await tail.stop();
  expect(project.sources()).toMatchObject([{ events: 5, late: 1 }]);
});

test('each cluster is read with its own region and role', async () => {
  await (await aws.createCluster('other'))(endingAt(Date.now() - MINUTE, fight()));
  const source = {
    type: 'eks',
    cluster: 'other',
    alias: 'far',
    region: 'eu-west-1',
    roleArn: 'arn:aws:iam::123456789012:role/reader',
  };
  const project = tailProject({ sources: [source] }, { ...aws.env, AWS_REGION: 'us-east-1' });
  await project.runToEnd();
  expect(project.incidents()).toMatchObject([{ object: { cluster: 'far' } }]);
  // Temporary keys begin with ASIA.
  expect(aws.requests.at(-1).authorization).toMatch(/Credential=ASIA\w+\/\d+\/eu-west-1\/logs/);
});

test.each([
  [['tail', '--eks', 'typo'], {}, 'CloudWatch has no log group /aws/eks/typo/cluster'],
  [['analyze', '--eks', 'typo', '--since', '1h'], {}, 'CloudWatch has no log group'],
  [['analyze', '--eks', 'silent', '--since', '1h'], {}, 'Is its audit log on?'],
  [['analyze', '--eks', 'typo'], {}, '--eks needs --since'],
  [['analyze', '--eks', 'typo', '--since', '1h'], { AWS_REGION: undefined }, 'no AWS region is set'],
])('%j is refused in plain words', async (args, env, message) => {
  const { code, stderr } = await runCli(args, { cwd: tailProject().folder, env: { ...aws.env, ...env } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('    at ');
});
