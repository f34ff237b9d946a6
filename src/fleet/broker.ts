// All that a fleet asks of Kafka. Only the `kafkajs` folder knows the library behind it.
export const TOPICS = ['writes', 'state', 'incidents'] as const;
export type Topic = (typeof TOPICS)[number];

/** Leaves room for a key and Kafka's own framing under a broker's default limit of 1 MiB. */
export const MAX_VALUE_BYTES = 768 * 1024;

export interface Outgoing {
  partition: number;
  key: string | null;
  /** Null removes the key from a compacted topic. */
  value: string | Buffer | null;
}

export interface Incoming {
  offset: number;
  key: Buffer | null;
  value: Buffer | null;
}

/** A stretch of a partition, without what aborted or unfinished transactions wrote. */
export interface Page {
  /** Where it begins: elsewhere than was asked, if the partition no longer holds that offset. */
  from: number;
  messages: Incoming[];
  next: number;
  /** The offset that the next message to be published will get. */
  end: number;
}

/** The sole right to publish a partition's state and incidents. The next claim on the partition ends it. */
export interface Claim {
  /** Publishes all or nothing. After a failure the outcome is unknown, and the claim is of no more use. */
  commit(state: Outgoing[], incidents: Outgoing[]): Promise<void>;
  close(): Promise<void>;
}

export interface Membership {
  /** Throws what ended the membership, if it has ended. */
  check(): void;
  /** Only lag monitors read these offsets. */
  announce(partition: number, offset: number): Promise<void>;
}

export interface FleetBroker {
  /** Creates the topics that are missing, and refuses those that would not work. */
  prepareTopics(): Promise<void>;
  /** Answers at once, also when there is nothing new. */
  read(topic: Topic, partition: number, offset: number): Promise<Page>;
  /** A message is stored before any that follows it, though a failure may store some twice. */
  publish(topic: Topic, messages: Outgoing[]): Promise<void>;
  /** Resolves once the broker has settled the previous holder's last transaction. */
  claim(partition: number): Promise<Claim>;
  /** Joins the detectors' group, which shares out the partitions. */
  join(sessionTimeoutMs: number, onAssigned: (partitions: number[]) => void): Promise<Membership>;
  close(): Promise<void>;
}
