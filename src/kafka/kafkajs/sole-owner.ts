import type { Cluster } from 'kafkajs';
import { assigner } from './assigner.js';

const STARTED_AT = Date.now();

/**
 * Gives every partition to the member that has run longest. Were they shared out, each member would see only part of
 * every fight, and a second one started by mistake would blind the first.
 */
function allToOldest(startedAt: number[], topics: string[], cluster: Cluster): Record<string, number[]>[] {
  const owner = startedAt.indexOf(Math.min(...startedAt));
  const everything = Object.fromEntries(
    topics.map((topic) => [topic, cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => partitionId)]),
  );
  return startedAt.map((_, member) => (member === owner ? everything : {}));
}

export const soleOwner = assigner('kubeflap-sole-owner', () => STARTED_AT, allToOldest);
