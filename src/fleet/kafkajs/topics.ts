import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from 'kafkajs';
import { UsageError } from '../../base/errors.js';
import { MINUTE } from '../../base/time.js';
import { KafkaRefusal } from '../../kafka/client.js';
import { inPlainWords } from '../../kafka/kafkajs/errors.js';
import { ConfigResourceTypes } from '../../kafka/kafkajs/library.js';
import type { FleetSettings } from '../../live/fleet-settings.js';
import { TOPICS, type Topic } from '../broker.js';

/** Kafka never compacts the newest segment, and a detector that takes over has to read all of it. */
const COMPACTED = [
  { name: 'cleanup.policy', value: 'compact' },
  { name: 'segment.bytes', value: String(32 * 2 ** 20) },
  { name: 'segment.ms', value: String(10 * MINUTE) },
];
const WAITS_FOR_TOPIC = 20;

export function topicName({ topicPrefix }: FleetSettings, topic: Topic): string {
  return `${topicPrefix}.${topic}`;
}

async function createMissing(admin: Admin, fleet: FleetSettings): Promise<void> {
  const existing = await admin.listTopics();
  for (const topic of TOPICS) {
    const name = topicName(fleet, topic);
    if (existing.includes(name)) continue;
    const topics = [
      { topic: name, numPartitions: fleet.partitions, configEntries: topic === 'state' ? COMPACTED : [] },
    ];
    // It is no error if another member of the fleet has just done the same.
    await admin.createTopics({ topics, waitForLeaders: false }).catch((error) => {
      const reason = (error.errors?.[0] ?? error).message;
      throw new Error(`the topic ${name} is missing or hidden from this user, and cannot be created: ${reason}`);
    });
  }
}

/** A new topic takes a moment to appear. */
async function partitionsOf(admin: Admin, topic: string, waits = WAITS_FOR_TOPIC): Promise<number> {
  try {
    return (await admin.fetchTopicOffsets(topic)).length;
  } catch (error) {
    if (waits === 0 || !(inPlainWords(error) instanceof KafkaRefusal)) throw error;
    await sleep(250);
    return partitionsOf(admin, topic, waits - 1);
  }
}

async function cleanupPolicy(admin: Admin, name: string): Promise<string | undefined> {
  const { resources } = await admin.describeConfigs({
    resources: [{ type: ConfigResourceTypes.TOPIC, name, configNames: ['cleanup.policy'] }],
    includeSynonyms: false,
  });
  return resources[0]?.configEntries[0]?.configValue;
}

export async function prepareTopics(admin: Admin, fleet: FleetSettings): Promise<void> {
  await createMissing(admin, fleet);
  for (const topic of TOPICS) {
    const name = topicName(fleet, topic);
    const partitions = await partitionsOf(admin, name);
    if (partitions !== fleet.partitions) {
      throw new UsageError(
        `${name} has ${partitions} partitions, but the pipeline's \`partitions\` is ${fleet.partitions}`,
      );
    }
    // A message is lost by compaction, and state by expiry.
    const [policy, wanted] = [await cleanupPolicy(admin, name), topic === 'state' ? 'compact' : 'delete'];
    if (policy !== wanted) throw new UsageError(`${name} needs cleanup.policy=${wanted}, and has ${policy}`);
  }
}
