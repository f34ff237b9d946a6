import type { Logger } from 'pino';
import { SECOND } from '../../base/time.js';
import type { DetectionSettings } from '../../detect/settings.js';
import type { DetectorSettings } from '../../live/fleet-settings.js';
import { Attempts, supervise } from '../../live/supervisor.js';
import { rest } from '../../sources/live.js';
import type { Claim, FleetBroker } from '../broker.js';
import { DetectorPartition } from './partition.js';
import { SavedState } from './saved-state.js';

const IDLE_MS = 250;
const HEARTBEAT = 15 * SECOND;

export interface WorkerParts {
  broker: FleetBroker;
  fleet: DetectorSettings;
  detection: DetectionSettings;
  log: Logger;
  exitAtEnd: boolean;
  /** The process is stopping, which unlike a revocation leaves time for a last checkpoint. */
  stopping: AbortSignal;
  announce(partition: number, offset: number): void;
}

/** Works on one partition for as long as the group leaves it with this detector. */
export class Worker {
  readonly attempts: Attempts;
  /** Rejects only with a `UsageError`. */
  readonly done: Promise<void>;
  partition?: DetectorPartition;
  /** Whether the last checkpoint covered all that the partition held. */
  isCaughtUp = false;
  savedAt = Date.now();
  readonly #revoked = new AbortController();
  readonly #log: Logger;

  constructor(
    readonly id: number,
    private readonly parts: WorkerParts,
  ) {
    this.attempts = new Attempts({ name: `partition ${id}` });
    this.#log = parts.log.child({ partition: id });
    const signal = AbortSignal.any([parts.stopping, this.#revoked.signal]);
    this.done = supervise(() => this.#work(signal), {
      log: this.#log,
      complaint: 'dropped a partition, and will restore it from its last checkpoint',
      monitor: this.attempts,
      exitAtEnd: parts.exitAtEnd,
      signal,
    });
  }

  revoke(): void {
    this.#revoked.abort();
  }

  /** The claim comes first: from then on no earlier owner can add to the state that is being read. */
  async #work(signal: AbortSignal): Promise<void> {
    const claim = await this.parts.broker.claim(this.id);
    try {
      const partition = await this.#restore(signal);
      this.partition = partition;
      this.#log.info({ offset: partition.offset }, 'took over a partition');
      await this.#follow(partition, claim, signal);
      if (partition.hasChanged && !this.#revoked.signal.aborted) await this.#checkpoint(partition, claim);
    } finally {
      this.partition = undefined;
      this.isCaughtUp = false;
      await claim.close();
    }
  }

  async #restore(signal: AbortSignal): Promise<DetectorPartition> {
    const { broker, fleet, detection } = this.parts;
    const state = new SavedState(this.id);
    for (let offset = 0, end = Number.POSITIVE_INFINITY; offset < end; ) {
      signal.throwIfAborted();
      const page = await broker.read('state', this.id, offset);
      state.load(page.messages);
      if (page.next === offset && page.end > offset) await rest(IDLE_MS, signal);
      [offset, end] = [page.next, page.end];
    }
    return new DetectorPartition({ partition: this.id, partitions: fleet.partitions }, detection, state);
  }

  async #follow(partition: DetectorPartition, claim: Claim, signal: AbortSignal): Promise<void> {
    const interval = this.parts.fleet.checkpointSeconds * SECOND;
    let reported = partition.counts;
    for (let lastAt = 0; !signal.aborted; ) {
      const page = await this.parts.broker.read('writes', this.id, partition.offset);
      if (signal.aborted) return;
      partition.take(page);
      const isAtEnd = page.next >= page.end;
      if (Date.now() - lastAt >= (partition.hasChanged ? interval : HEARTBEAT)) {
        await this.#checkpoint(partition, claim);
        lastAt = Date.now();
        const { late, skipped } = partition.counts;
        if (late > reported.late)
          this.#log.warn({ late }, 'dropped writes that a second reader sent for a time already past');
        if (JSON.stringify(skipped) !== JSON.stringify(reported.skipped))
          this.#log.warn({ skipped }, 'input was skipped');
        reported = partition.counts;
      }
      this.isCaughtUp = isAtEnd && !partition.hasChanged;
      if (isAtEnd || page.next === page.from) await rest(IDLE_MS, signal);
    }
  }

  async #checkpoint(partition: DetectorPartition, claim: Claim): Promise<void> {
    const { offset, state, incidents } = partition.takeCheckpoint();
    await claim.commit(state, incidents);
    this.savedAt = Date.now();
    this.attempts.working();
    this.parts.announce(this.id, offset);
  }
}
