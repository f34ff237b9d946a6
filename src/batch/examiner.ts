import type { ActorMinute } from '../detect/actor-minutes.js';
import type { Engine } from '../detect/engine.js';
import type { DetectionSettings } from '../detect/settings.js';
import type { Traffic } from '../detect/traffic.js';
import { createEngine } from '../diagnose/engine.js';
import type { Secrecy } from '../ingest/audit/redact.js';
import type { Incident } from '../model/incident.js';
import { type Batch, BatchReader } from './batch-reader.js';
import type { Damage } from './write-index.js';

/** What every examiner is told. */
export interface Job {
  /** By shard. */
  clusters: string[];
  secrecy: Secrecy;
  settings: DetectionSettings;
  clocks: Map<string, number>;
}

export interface Findings {
  damage: Damage[];
  traffic: Traffic;
  incidents: Incident[];
  minutes: ActorMinute[];
}

/** Takes the batches of one partition after another, and gives each partition an engine of its own. */
export class Examiner {
  readonly #reader: BatchReader;
  #engine: Engine;

  constructor(private readonly job: Job) {
    this.#reader = new BatchReader(job.clusters, job.secrecy);
    this.#engine = this.#start();
  }

  /** Returns the partition's findings after its last batch. */
  examine(batch: Batch): Findings | undefined {
    for (const write of this.#reader.read(batch)) this.#engine.push(write);
    return batch.isLast ? this.#finish() : undefined;
  }

  #start(): Engine {
    const engine = createEngine(this.job.settings);
    engine.leaveActors();
    for (const [cluster, time] of this.job.clocks) engine.stopClockAt(cluster, time);
    return engine;
  }

  #finish(): Findings {
    const engine = this.#engine;
    this.#engine = this.#start();
    engine.flush();
    for (const [cluster, time] of this.job.clocks) engine.catchUp(cluster, time);
    const { incidents } = engine.takeUpdates();
    return {
      damage: this.#reader.damage.splice(0),
      traffic: engine.traffic,
      incidents,
      minutes: engine.leaveActors().all(),
    };
  }
}

export function examine(job: Job, batches: Iterable<Batch>): Findings[] {
  const examiner = new Examiner(job);
  return Array.from(batches, (batch) => examiner.examine(batch) ?? []).flat();
}

/** An actor spans shards, so one more engine judges the sum of their tallies. */
export function judgeActors({ settings, clocks }: Job, minutes: readonly ActorMinute[]): Findings {
  const engine = createEngine(settings);
  for (const minute of minutes) engine.addMinute(minute);
  for (const [cluster, time] of clocks) engine.catchUp(cluster, time);
  engine.flush();
  return { damage: [], traffic: engine.traffic, incidents: engine.takeUpdates().incidents, minutes: [] };
}
