import { type ActorMinute, ActorMinutes } from '../../detect/actor-minutes.js';
import type { Engine } from '../../detect/engine.js';
import type { DetectionSettings } from '../../detect/settings.js';
import { addTraffic, emptyTraffic, type Traffic } from '../../detect/traffic.js';
import { createEngine } from '../../diagnose/engine.js';
import { Intake, type IntakeCounts, type IntakeOptions } from '../../ingest/intake.js';
import { WriteReader } from '../../ingest/write-reader.js';
import type { ObjectId } from '../../kubernetes/identity.js';
import type { Incident } from '../../model/incident.js';
import { compareWrites, type Write } from '../../model/write.js';
import type { LineFile } from './line-file.js';
import { partitionOf } from './partition.js';
import { ReadBack } from './read-back.js';
import { type WriteIndex, WritesInOrder } from './write-index.js';

export interface DetectJob {
  files: LineFile[];
  intake: IntakeOptions;
  settings: DetectionSettings;
  indexes: WriteIndex[];
  clocks: Map<string, number>;
  /** `decoded` are the writes that the general decoder found, in order. */
  partitions: { partition: number; decoded: Write[] }[];
}

export interface DetectResult {
  counts: IntakeCounts;
  traffic: Traffic;
  incidents: Incident[];
  minutes: ActorMinute[];
}

/**
 * The second pass: reads each partition's writes back in order, into an engine of its own. Undefined when a line is
 * not what it looked like in the first pass, or without a kernel.
 */
export function detect(job: DetectJob, tasks: Iterable<number>): DetectResult | undefined {
  const intake = new Intake(job.intake);
  const lines = WriteReader.open(intake.cluster, job.intake);
  if (!lines) return undefined;
  const reader = new ReadBack(job.files, intake, lines);
  const result: DetectResult = { counts: intake.counts, traffic: emptyTraffic(), incidents: [], minutes: [] };
  const minutes = new ActorMinutes();
  for (const task of tasks) {
    const { partition, decoded } = job.partitions[task] as DetectJob['partitions'][number];
    const engine = createEngine(job.settings);
    const tallies = engine.leaveActors();
    const feed = new Feed(engine, decoded);
    const writes = new WritesInOrder(job.indexes, partition);
    if (!feedAll(feed, reader, writes, partition)) return undefined;
    feed.end();
    for (const [cluster, time] of job.clocks) engine.catchUp(cluster, time);
    for (const incident of engine.takeUpdates().incidents) result.incidents.push(incident);
    addTraffic(result.traffic, engine.traffic);
    for (const minute of tallies.all()) minutes.add(minute);
  }
  return { ...result, minutes: minutes.all() };
}

function feedAll(feed: Feed, reader: ReadBack, writes: WritesInOrder, partition: number): boolean {
  let checked: ObjectId | undefined;
  for (let next = 0; next < writes.count; ) {
    for (const write of reader.batch(writes, next)) {
      if (write?.time !== writes.time(next++)) return false;
      const { object } = write;
      const isSameShard = object.namespace === checked?.namespace && object.cluster === checked.cluster;
      if (!isSameShard && partitionOf(object) !== partition) return false;
      checked = object;
      feed.push(write);
    }
  }
  return true;
}

/** Completes an order by time to `compareWrites` order, and weaves in the writes that were decoded earlier. */
class Feed {
  readonly #latestFirst: Write[];
  readonly #simultaneous: Write[] = [];

  constructor(
    private readonly engine: Engine,
    decoded: readonly Write[],
  ) {
    this.#latestFirst = decoded.toReversed();
  }

  push(write: Write): void {
    if (write.time !== this.#simultaneous[0]?.time) this.#release(write.time);
    this.#simultaneous.push(write);
  }

  end(): void {
    this.#release(Number.POSITIVE_INFINITY);
    this.engine.flush();
  }

  #release(before: number): void {
    const writes = this.#simultaneous;
    const waiting = this.#latestFirst;
    while (waiting.length > 0 && (waiting.at(-1) as Write).time < before) writes.push(waiting.pop() as Write);
    if (writes.length > 1) writes.sort(compareWrites).reverse();
    while (writes.length > 0) this.engine.push(writes.pop() as Write);
  }
}
