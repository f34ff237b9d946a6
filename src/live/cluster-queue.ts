import TinyQueue from 'tinyqueue';
import { MINUTE } from '../base/time.js';
import { compareWrites, type Write } from '../model/write.js';
import { EventClock, type SavedClock } from './event-clock.js';

export interface HeldWrite {
  key: string;
  write: Write;
}

export interface SavedQueue {
  clock: SavedClock;
  families: string[];
  releasedUntil: number | null;
  inFlight: [string, number][];
}

/** The API server ends a write after one minute. */
const LONGEST_REQUEST = 2 * MINUTE;

/** One cluster's writes that wait for their turn. */
export class ClusterQueue {
  readonly clock: EventClock;
  /** The families of the sources that have carried this cluster. */
  readonly families: Set<string>;
  /** Every write up to and including this time has left the queue. */
  releasedUntil: number;
  bytes = 0;
  readonly #queue = new TinyQueue<HeldWrite>([], (a, b) => compareWrites(a.write, b.write));
  /** The known requests that began before `releasedUntil` and ended after it, with the time of their end. */
  readonly #inFlight: Map<string, number>;

  constructor(
    readonly name: string,
    now: number,
    saved?: SavedQueue,
  ) {
    this.clock = new EventClock(now, saved?.clock);
    this.families = new Set(saved?.families);
    this.releasedUntil = saved?.releasedUntil ?? Number.NEGATIVE_INFINITY;
    this.#inFlight = new Map(saved?.inFlight);
  }

  get oldest(): number | undefined {
    return this.#queue.peek()?.write.time;
  }

  hold(held: HeldWrite): void {
    this.#queue.push(held);
    this.bytes += held.write.bytes;
  }

  /**
   * A request is logged when it ends, so a slow one arrives late however prompt the source is. If it was still running
   * at `releasedUntil`, the moment after that is as true a time for it as its start. Other late writes cannot be used:
   * out of order, they would look like reversals.
   */
  retime(write: Write): Write | undefined {
    if (this.#inFlight.has(identity(write)) || !this.#rememberIfInFlight(write)) return undefined;
    const time = this.releasedUntil + 1;
    return { ...write, time, completedAt: Math.max(time, write.completedAt) };
  }

  release(until: number, consume: (held: HeldWrite) => void): void {
    this.releasedUntil = until;
    for (const [key, end] of this.#inFlight) if (end < until) this.#inFlight.delete(key);
    for (let held = this.#queue.peek(); held && held.write.time <= until; held = this.#queue.peek()) {
      this.#queue.pop();
      this.bytes -= held.write.bytes;
      this.#rememberIfInFlight(held.write);
      consume(held);
    }
  }

  save(): SavedQueue {
    const { clock, families, releasedUntil } = this;
    return { clock: clock.save(), families: [...families], releasedUntil, inFlight: [...this.#inFlight] };
  }

  #rememberIfInFlight(write: Write): boolean {
    const isInFlight = write.completedAt >= this.releasedUntil && write.completedAt - write.time <= LONGEST_REQUEST;
    if (isInFlight) this.#inFlight.set(identity(write), write.completedAt);
    return isInFlight;
  }
}

function identity({ time, auditID, object }: Write): string {
  return `${time} ${auditID} ${object.name}`;
}
