import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Kafka, Producer } from 'kafkajs';
import {
  CLOSING_PATIENCE,
  configureLibrary,
  HEARTBEAT_INTERVAL,
  rethrow,
  watchConsumer,
} from '../../kafka/kafkajs/client.js';
import { CompressionTypes } from '../../kafka/kafkajs/library.js';
import type { FleetSettings } from '../../live/fleet-settings.js';
import {
  type Claim,
  type FleetBroker,
  MAX_VALUE_BYTES,
  type Membership,
  type Outgoing,
  type Page,
  type Topic,
} from '../broker.js';
import { stickyAssigner } from './assigner.js';
import { clusterOf, readPage } from './fetch.js';
import { prepareTopics, topicName } from './topics.js';

/** Enough to wait for the broker to finish the previous transaction. After that the caller starts afresh. */
const RETRY = { retries: 6, initialRetryTime: 50, restartOnFailure: async (): Promise<boolean> => false };
const RECORD_OVERHEAD = 32;

export async function connectFleet(fleet: FleetSettings): Promise<FleetBroker> {
  return new KafkajsBroker(await configureLibrary(fleet, RETRY), fleet);
}

/** A broker's size limit applies to all that one request holds for a partition. */
function* inRequests(messages: Outgoing[]): Generator<Outgoing[]> {
  let [request, bytes]: [Outgoing[], number] = [[], 0];
  for (const message of messages) {
    const size = Buffer.byteLength(message.key ?? '') + Buffer.byteLength(message.value ?? '') + RECORD_OVERHEAD;
    if (request.length > 0 && bytes + size > MAX_VALUE_BYTES) {
      yield request;
      [request, bytes] = [[], 0];
    }
    request.push(message);
    bytes += size;
  }
  if (request.length > 0) yield request;
}

interface Connectable {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
}

class KafkajsBroker implements FleetBroker {
  readonly #connected = new Set<Connectable>();
  #cluster?: Promise<Cluster>;
  #producer?: Promise<Producer>;
  #isClosed = false;

  constructor(
    private readonly kafka: Kafka,
    private readonly fleet: FleetSettings,
  ) {}

  async prepareTopics(): Promise<void> {
    const admin = await this.#connect(this.kafka.admin());
    await prepareTopics(admin, this.fleet).catch(rethrow);
    await this.#disconnect(admin);
  }

  async read(topic: Topic, partition: number, offset: number): Promise<Page> {
    this.#cluster ??= this.#connect(clusterOf(this.kafka));
    const cluster = await this.#cluster;
    const where = { topic: topicName(this.fleet, topic), partition, isCompacted: topic === 'state' };
    const attempt = async (): Promise<Page> => {
      if (this.#isClosed) throw new Error('the connection is closed');
      await cluster.addTargetTopic(where.topic);
      return readPage(cluster, where, offset);
    };
    // The usual cause is a new leader, which is no reason to give up a partition's state.
    const again = async (): Promise<Page> => {
      if (!this.#isClosed) await cluster.refreshMetadata();
      return attempt();
    };
    return attempt().catch(again).catch(rethrow);
  }

  async publish(topic: Topic, messages: Outgoing[]): Promise<void> {
    this.#producer ??= this.#connect(this.kafka.producer({ allowAutoTopicCreation: false }));
    await this.#send(await this.#producer, topic, messages);
  }

  async claim(partition: number): Promise<Claim> {
    const transactionalId = `${this.fleet.topicPrefix}.detectors.${partition}`;
    const options = { transactionalId, idempotent: true, maxInFlightRequests: 1, allowAutoTopicCreation: false };
    const producer = await this.#connect(this.kafka.producer(options));
    const close = (): Promise<void> => this.#disconnect(producer);
    try {
      // The first transaction is what makes the library take the ID over.
      await (await producer.transaction()).abort();
    } catch (error) {
      await close();
      rethrow(error);
    }
    return {
      commit: async (state, incidents) => {
        const transaction = await producer.transaction();
        await this.#send(transaction, 'state', state);
        await this.#send(transaction, 'incidents', incidents);
        await transaction.commit().catch(rethrow);
      },
      close,
    };
  }

  async join(sessionTimeoutMs: number, onAssigned: (partitions: number[]) => void): Promise<Membership> {
    const topic = topicName(this.fleet, 'writes');
    let owned: number[] = [];
    const consumer = this.kafka.consumer({
      groupId: `${this.fleet.topicPrefix}.detectors`,
      sessionTimeout: sessionTimeoutMs,
      heartbeatInterval: Math.min(HEARTBEAT_INTERVAL, sessionTimeoutMs / 4),
      maxWaitTimeInMs: 250,
      allowAutoTopicCreation: false,
      partitionAssigners: [stickyAssigner(topic, this.fleet.partitions, () => owned)],
    });
    const check = watchConsumer(consumer, [consumer.events.HEARTBEAT], 'sending heartbeats');
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      // The group only shares out the partitions. Each is read from the offset in its state.
      consumer.pause([{ topic }]);
      owned = payload.memberAssignment[topic] ?? [];
      if (!this.#isClosed) onAssigned(owned);
    });
    await this.#connect(consumer);
    await consumer.subscribe({ topic }).catch(rethrow);
    await consumer.run({ autoCommit: false, eachBatch: async () => {} }).catch(rethrow);
    // A join cannot be interrupted, so it may end after `close`.
    if (this.#isClosed) await consumer.disconnect();
    return {
      check,
      announce: (partition, offset) => consumer.commitOffsets([{ topic, partition, offset: String(offset) }]),
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#connected].map((client) => this.#disconnect(client)));
  }

  async #send(sender: Pick<Producer, 'send'>, topic: Topic, all: Outgoing[]): Promise<void> {
    for (const messages of inRequests(all)) {
      await sender
        .send({ topic: topicName(this.fleet, topic), messages, acks: -1, compression: CompressionTypes.GZIP })
        .catch(rethrow);
    }
  }

  async #connect<Client extends Connectable>(client: Client): Promise<Client> {
    this.#connected.add(client);
    try {
      await client.connect();
      if (this.#isClosed) throw new Error('the connection is closed');
    } catch (error) {
      await this.#disconnect(client);
      rethrow(error);
    }
    return client;
  }

  async #disconnect(client: Connectable): Promise<void> {
    this.#connected.delete(client);
    await Promise.race([client.disconnect().catch(() => {}), sleep(CLOSING_PATIENCE, undefined, { ref: false })]);
  }
}
