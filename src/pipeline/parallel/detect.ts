import { compareWrites, type Write } from '../../audit/write.js';
import { Engine } from '../../detect/engine.js';
import type { DetectionSettings } from '../../detect/settings.js';
import { addTraffic, emptyTraffic, type Traffic } from '../../detect/traffic.js';
import { WHOLE_LINE_BYTES } from '../../formats/lines.js';
import type { Incident } from '../../incident/incident.js';
import { parseJson } from '../../kubernetes/json.js';
import { Intake, type IntakeCounts, type IntakeOptions } from '../intake.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import { partitionOf } from './partition.js';
import { type IndexedWrite, inTimeOrder, type WriteIndex } from './write-index.js';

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
}

/**
 * The second pass: reads each partition's writes back in order, into an engine of its own. Undefined when a line is
 * not what it looked like in the first pass.
 */
export function detect(job: DetectJob, tasks: Iterable<number>): DetectResult | undefined {
  const intake = new Intake(job.intake);
  const buffer = Buffer.allocUnsafeSlow(WHOLE_LINE_BYTES);
  const readBack = ({ file, offset, length }: IndexedWrite): Write | undefined => {
    const text = buffer.toString('utf8', 0, readAt(job.files[file] as LineFile, buffer, offset, length));
    const record = soleRecord(parseJson(text), length);
    return record && intake.accept(record);
  };

  const result: DetectResult = { counts: intake.counts, traffic: emptyTraffic(), incidents: [] };
  for (const task of tasks) {
    const { partition, decoded } = job.partitions[task] as DetectJob['partitions'][number];
    const feed = new Feed(new Engine(job.settings), decoded);
    for (const indexed of inTimeOrder(job.indexes, partition)) {
      const write = readBack(indexed);
      if (write?.time !== indexed.time || partitionOf(write.object) !== partition) return undefined;
      feed.push(write);
    }
    const engine = feed.end();
    for (const [cluster, time] of job.clocks) engine.catchUp(cluster, time);
    for (const incident of engine.takeUpdates().incidents) result.incidents.push(incident);
    addTraffic(result.traffic, engine.traffic);
  }
  return result;
}

/** Completes an order by time to `compareWrites` order, and weaves in the writes that were decoded earlier. */
class Feed {
  readonly #engine: Engine;
  readonly #latestFirst: Write[];
  #simultaneous: Write[] = [];

  constructor(engine: Engine, decoded: readonly Write[]) {
    this.#engine = engine;
    this.#latestFirst = decoded.toReversed();
  }

  push(write: Write): void {
    if (write.time !== this.#simultaneous[0]?.time) this.#release(write.time);
    this.#simultaneous.push(write);
  }

  end(): Engine {
    this.#release(Number.POSITIVE_INFINITY);
    this.#engine.flush();
    return this.#engine;
  }

  #release(before: number): void {
    const writes = this.#simultaneous;
    this.#simultaneous = [];
    while ((this.#latestFirst.at(-1)?.time ?? before) < before) writes.push(this.#latestFirst.pop() as Write);
    if (writes.length > 1) writes.sort(compareWrites);
    for (const write of writes) this.#engine.push(write);
  }
}
