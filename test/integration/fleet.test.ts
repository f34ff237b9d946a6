import { randomBytes } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectFleet } from '../../src/fleet/kafkajs/client.js';
import { FleetSettings } from '../../src/live/fleet-settings.js';
import { listSources } from '../../src/store/sources.js';
import { loadTraffic } from '../../src/store/traffic.js';
import { duel } from '../detect/fights.js';
import { runCli } from '../support/cli.js';
import { aksId, aksRecord } from '../support/exports.js';
import { severalClusters } from '../support/fleet.js';
import { controller, jsonLines, object, play, START } from '../support/log.js';
import { configMap } from '../support/objects.js';
import { startReceiver } from '../support/receiver.js';
import { tailProject, until } from '../support/tail.js';
import { startKafka } from './support/kafka.js';

let kafka: Awaited<ReturnType<typeof startKafka>>;
beforeAll(async () => {
  kafka = await startKafka();
});
afterAll(() => kafka?.stop());

const env = { KUBEFLAP_HASH_KEY: 'a key for tests' };

function fleetOf(topicPrefix: string, partitions: number) {
  const common = { brokers: [kafka.address], topicPrefix, partitions };
  return {
    common,
    reader: (name: string, sources: object[]) =>
      tailProject({ sources, fleet: { role: 'reader', name, ...common } }, env),
    detector: (more = {}) =>
      tailProject({
        fleet: { role: 'detector', checkpointSeconds: 0.3, sessionTimeoutSeconds: 6, ...common, ...more },
      }),
    collector: (more = {}) => tailProject({ fleet: { role: 'collector', ...common, ...more } }),
    connect: () => connectFleet(FleetSettings.parse({ role: 'detector', ...common })),
  };
}

/** A topic that the broker compacts within seconds. */
function createCompacted(topic: string, numPartitions: number, more: object) {
  const settings = { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': 0, ...more };
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }));
  return kafka.admin((a) =>
    a.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false }),
  );
}

async function readAll(broker, topic: string) {
  const values = [];
  for (let page = { next: 0, end: 1, messages: [] }; page.next < page.end; ) {
    page = await broker.read(topic, 0, page.next);
    values.push(...page.messages.map(({ value }) => String(value)));
  }
  return values;
}

async function analyze(messages: object[]) {
  const { stdout } = await runCli(['analyze', '-', '--format', 'json'], { input: jsonLines(messages), env });
  return JSON.parse(stdout);
}

const logsOf = ({ output }) =>
  output.stderr
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const shareOf = (detector) =>
  logsOf(detector).findLast(({ msg }) => msg === 'joined the consumer group')?.partitions ?? [];
const sharing = (detectors, each: number) =>
  until(
    () =>
      detectors.every((one) => shareOf(one).length === each) &&
      new Set(detectors.flatMap(shareOf)).size === each * detectors.length,
  );

test('three detectors, one killed, one added and one frozen in mid-run, give the incidents of analyze', async () => {
  const records = severalClusters().map(({ cluster, ...event }) => ({
    cluster,
    minute: (Date.parse(event.requestReceivedTimestamp) - START) / 60_000,
    record: aksRecord(event, aksId(cluster)),
  }));
  const fleet = fleetOf('main', 6);
  await kafka.createTopic('raw', 1);
  await createCompacted('main.state', 6, { 'segment.ms': 2000 });
  const receiver = await startReceiver();

  const fromKafka = fleet.reader('cloud', [
    { type: 'kafka', brokers: [kafka.address], topic: 'raw', sessionTimeoutSeconds: 3 },
  ]);
  const fromFile = fleet.reader('shop-floor', [{ type: 'file', path: 'audit.log' }]);
  writeFileSync(fromFile.path('audit.log'), '');
  const collector = fleet.collector();
  const stored = () => collector.read((db) => loadTraffic(db))?.storedWrites ?? 0;
  const startDetector = () => fleet.detector().start();

  const [first, second, third] = [startDetector(), startDetector(), startDetector()];
  let readers = [fromKafka.start('--from-beginning'), fromFile.start('--from-beginning')];
  let collecting = collector.start('--from-beginning');
  await sharing([first, second, third], 2);
  await collecting.logged('started');

  const sendMinutes = async (from: number, to: number) => {
    const part = records.filter(({ minute }) => minute >= from && minute < to);
    appendFileSync(
      fromFile.path('audit.log'),
      jsonLines(part.filter(({ cluster }) => cluster === 'edge').map(({ record }) => record)),
    );
    await kafka.publish(
      'raw',
      part.filter(({ cluster }) => cluster !== 'edge').map(({ record }) => ({ value: JSON.stringify(record) })),
    );
  };
  const progressAfter = async (step) => {
    const before = stored();
    await step();
    await collecting.waitFor(() => stored() > before);
  };

  await sendMinutes(0, 2);
  await collecting.waitFor(() => collector.incidents().length > 5);
  await progressAfter(() => sendMinutes(2, 4));
  await Promise.all([first, collecting, ...readers].map((one) => one.stop('SIGKILL')));
  collecting = collector.start('--from-beginning');
  readers = [fromKafka.start(), fromFile.start()];
  const added = startDetector();
  await sharing([second, third, added], 2);
  await added.waitFor(() => logsOf(added).some(({ msg, offset }) => msg === 'took over a partition' && offset > 0));

  // It wakes up with old state, believing that it still has its partitions.
  second.child.kill('SIGSTOP');
  await sharing([third, added], 3);
  await progressAfter(() => sendMinutes(4, 60));
  second.child.kill('SIGCONT');
  await sharing([second, third, added], 2);

  await Promise.all(readers.map((one) => one.stop()));
  await Promise.all([fromKafka.runToEnd(), fromFile.runToEnd()]);
  await until(async () => {
    const [ends, [{ partitions }]] = await kafka.admin(async (a) => [
      await a.fetchTopicOffsets('main.writes'),
      await a.fetchOffsets({ groupId: 'main.detectors', topics: ['main.writes'] }),
    ]);
    return ends.every(({ partition, high }) => partitions.find((one) => one.partition === partition).offset === high);
  });
  expect(
    (await Promise.all([second, third, added, collecting].map((one) => one.stop()))).map(({ code }) => code),
  ).toEqual([0, 0, 0, 0]);
  await collector.runToEnd('--webhook', receiver.url);

  const batch = await analyze(records.map(({ record }) => record));
  expect(new Set(batch.incidents.map(({ object, status }) => `${object.cluster} ${status}`)).size).toBeGreaterThan(3);
  expect(collector.incidents()).toEqual(batch.incidents);
  expect(collector.read(loadTraffic)).toMatchObject({
    storedWrites: batch.stats.storedWrites,
    writers: batch.stats.writers,
    clusters: batch.stats.clusters,
  });
  expect(collector.read(listSources)).toMatchObject([
    { name: 'cloud:kafka:raw', late: 0, events: records.filter(({ cluster }) => cluster !== 'edge').length },
    { name: 'detectors', late: 0 },
    { name: expect.stringMatching(/^shop-floor:file:/), late: 0 },
  ]);
  expect(collector.read(listSources)[1].skipped).toEqual({});
  expect(receiver.requests.length).toBeGreaterThan(0);
});

test('a claim ends the one before it, and what that one left unfinished is never read', async () => {
  const fleet = fleetOf('claims', 1);
  const broker = await fleet.connect();
  const record = (value: string) => [{ partition: 0, key: 'key', value }];
  try {
    await broker.prepareTopics();
    const old = await broker.claim(0);
    await old.commit(record('kept'), record('kept'));
    // The second message is too large, so this fails with its state already sent.
    await expect(
      old.commit(record('unfinished'), [{ partition: 0, key: null, value: randomBytes(2 ** 21) }]),
    ).rejects.toThrow();
    const zombie = await broker.claim(0);
    const current = await broker.claim(0);
    await expect(zombie.commit(record('stale'), record('stale'))).rejects.toThrow();
    await current.commit(record('new'), record('new'));
    for (const topic of ['state', 'incidents'] as const) {
      const values = async () => (await broker.read(topic, 0, 0)).messages.map(({ value }) => String(value));
      await expect.poll(values, { timeout: 30_000 }).toEqual(['kept', 'new']);
    }
  } finally {
    await broker.close();
  }
});

test('state is read to its end after the broker has compacted it', async () => {
  await createCompacted('compacted.state', 1, { 'segment.ms': 1, 'delete.retention.ms': 0 });
  const broker = await fleetOf('compacted', 1).connect();
  try {
    await broker.prepareTopics();
    const claim = await broker.claim(0);
    const put = (key: string, value: string) => claim.commit([{ partition: 0, key, value }], []);
    // Each of these fills a page, so that pages end among what compaction has emptied.
    const large = randomBytes(400_000).toString('base64');
    for (const key of ['a', 'b']) {
      await put('changing', 'old');
      await put(key, large);
    }
    await until(async () => {
      await put('changing', 'new');
      return !(await readAll(broker, 'state')).includes('old');
    });
    const values = await readAll(broker, 'state');
    expect([values.filter((value) => value === large).length, values.at(-1)]).toEqual([2, 'new']);
  } finally {
    await broker.close();
  }
});

test('writes larger than a message pass, poison is counted, and no secret reaches a topic', async () => {
  const events = play((log) => {
    const map = configMap('shop/large', { blob: randomBytes(900_000).toString('base64') });
    const secret = object('v1', 'Secret', 'shop/password');
    log.every(20, 6, () => {
      for (const side of ['left', 'right']) {
        log.patch(controller(side), map, { data: { size: side } });
        log.patch(controller(side), secret, { data: { password: `hunter2-${side}` } });
        log.wait(5);
      }
    });
  });
  const fleet = fleetOf('large', 1);
  const reader = fleet.reader('one', [{ type: 'file', path: 'audit.log' }]);
  const half = events.length / 2;
  writeFileSync(reader.path('audit.log'), jsonLines(events.slice(0, half)));
  await reader.runToEnd();
  await fleet.detector().runToEnd();
  for (const topic of ['large.writes', 'large.incidents']) {
    await kafka.publish(topic, [{ value: '{"kubeflap":1,"type":"write"' }, { value: null }]);
  }
  appendFileSync(reader.path('audit.log'), jsonLines(events.slice(half)));
  await reader.runToEnd();
  await fleet.detector().runToEnd();
  const collector = fleet.collector();
  await collector.runToEnd();

  const { incidents } = await analyze(events);
  expect(incidents.map(({ object: { name } }) => name).sort()).toEqual(['large', 'password']);
  expect(collector.incidents()).toEqual(incidents);
  expect(collector.read(listSources)[0]).toMatchObject({ name: 'detectors', skipped: { malformed: 4 } });

  const broker = await fleet.connect();
  try {
    for (const topic of ['writes', 'incidents'] as const) {
      const text = (await readAll(broker, topic)).join();
      expect([text.includes('password'), text.includes('hunter2')]).toEqual([true, false]);
    }
  } finally {
    await broker.close();
  }
});

test('topics that would lose data are refused', async () => {
  await kafka.createTopic('expiring.state', 1);
  await kafka.createTopic('narrow.writes', 2);
  const [expiring, narrow] = await Promise.all(
    [fleetOf('expiring', 1), fleetOf('narrow', 3)].map((fleet) => fleet.detector().start().done),
  );
  expect(expiring).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('expiring.state needs cleanup.policy=compact'),
  });
  expect(narrow).toMatchObject({ code: 2, stderr: expect.stringContaining('narrow.writes has 2 partitions') });
});

test('every role waits out a crash of the broker', async () => {
  const events = play(duel({ rounds: 20 }));
  const fleet = fleetOf('outage', 2);
  const reader = fleet.reader('one', [{ type: 'file', path: 'audit.log', latenessSeconds: 1 }]);
  const collector = fleet.collector();
  writeFileSync(reader.path('audit.log'), jsonLines(events.slice(0, 20)));
  const roles = [reader.start('--from-beginning'), fleet.detector().start(), collector.start()];
  await roles[2].logged('started');
  await roles[2].waitFor(() => collector.incidents().length > 0);

  await kafka.kill();
  appendFileSync(reader.path('audit.log'), jsonLines(events.slice(20)));
  await Promise.all(roles.map((role) => role.logged("cannot use the fleet's brokers")));
  await kafka.start();

  const { incidents } = await analyze(events);
  await expect.poll(collector.incidents, { timeout: 200_000, interval: 250 }).toEqual(incidents);
});
