// kafkajs's consumer cannot read a partition without joining a group, so this asks the partition's leader itself.

import type { Cluster, Kafka, PartitionAssigner } from 'kafkajs';
import { soleOwner } from '../../kafka/kafkajs/sole-owner.js';
import type { Incoming, Page } from '../broker.js';

const READ_COMMITTED = 1;
const PAGE_BYTES = 256 * 1024;

type Where = { topic: string; partition: number; isCompacted: boolean };

interface FetchedRecord {
  offset: string;
  key: Buffer | null;
  value: Buffer | null;
  isControlRecord: boolean;
  batchContext: { producerId: string; inTransaction: boolean };
}

export interface Fetched {
  highWatermark: string;
  lastStableOffset: string;
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: FetchedRecord[];
}

/** The library shows its pool of connections only to a partition assigner. */
export function clusterOf(kafka: Kafka): Cluster {
  let found: Cluster | undefined;
  const spy: PartitionAssigner = (parts) => {
    found = parts.cluster;
    return soleOwner(parts);
  };
  kafka.consumer({ groupId: 'never-joined', allowAutoTopicCreation: false, partitionAssigners: [spy] });
  return found as Cluster;
}

/** The broker sends aborted records too, and says where each aborted transaction begins. It ends at its marker. */
export function committedRecords({ messages, abortedTransactions }: Fetched, from: number): Incoming[] {
  const ahead = abortedTransactions.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  const committed: Incoming[] = [];
  for (const { key, value, isControlRecord, batchContext, ...record } of messages) {
    const offset = Number(record.offset);
    while (Number(ahead.at(-1)?.firstOffset) <= offset) aborting.add(ahead.pop()?.producerId);
    if (isControlRecord) aborting.delete(batchContext.producerId);
    else if (offset >= from && !(batchContext.inTransaction && aborting.has(batchContext.producerId))) {
      committed.push({ offset, key, value });
    }
  }
  return committed;
}

/** Undefined if the broker is throttling this client. */
async function fetchAt(cluster: Cluster, { topic, partition }: Where, offset: number): Promise<Fetched | undefined> {
  const [nodeId] = Object.keys(cluster.findLeaderForPartitions(topic, [partition]));
  if (nodeId === undefined) throw new Error(`partition ${partition} of ${topic} has no leader`);
  const leader = await cluster.findBroker({ nodeId });
  const { responses } = await leader.fetch({
    isolationLevel: READ_COMMITTED,
    // A connection serves one request at a time, so waiting here would hold up the other partitions.
    maxWaitTime: 0,
    topics: [{ topic, partitions: [{ partition, fetchOffset: String(offset), maxBytes: PAGE_BYTES }] }],
  });
  return responses[0]?.partitions[0];
}

async function oldestOffset(cluster: Cluster, { topic, partition }: Where): Promise<number> {
  const [found] = await cluster.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning: true }]);
  return Number(found?.partitions[0]?.offset);
}

export async function readPage(cluster: Cluster, where: Where, from: number): Promise<Page> {
  let fetched: Fetched | undefined;
  try {
    fetched = await fetchAt(cluster, where, from);
  } catch (error) {
    const isOutside = (error as { type?: string }).type === 'OFFSET_OUT_OF_RANGE';
    const oldest = isOutside ? await oldestOffset(cluster, where) : from;
    if (oldest === from) throw error;
    return readPage(cluster, where, oldest);
  }
  if (!fetched) return { from, messages: [], next: from, end: from + 1 };
  let next = Math.max(from, Number(fetched.messages.at(-1)?.offset ?? -1) + 1);
  // Compaction leaves batches without records, and the library does not say where those end.
  if (where.isCompacted && next === from && from < Number(fetched.lastStableOffset)) next++;
  return { from, messages: committedRecords(fetched, from), next, end: Number(fetched.highWatermark) };
}
