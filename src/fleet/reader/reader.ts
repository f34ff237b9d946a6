import { MINUTE, SECOND } from '../../base/time.js';
import type { Downstream } from '../../live/downstream.js';
import type { ReaderSettings } from '../../live/fleet-settings.js';
import { type Define, defineSingle } from '../../live/metrics.js';
import { type TailOptions, tail } from '../../live/tail.js';
import type { Transition } from '../../model/incident.js';
import type { SourceStatus } from '../../model/source-status.js';
import type { Write } from '../../model/write.js';
import { rest } from '../../sources/live.js';
import type { Database } from '../../store/database.js';
import type { FleetBroker } from '../broker.js';
import { encodeMessage } from '../framing.js';
import { Link } from '../link.js';
import { Relay } from './relay.js';

const POLL_MS = 100;
const HEALTH_INTERVAL = 5 * SECOND;
const DRAIN_PATIENCE = MINUTE;

/** A reader is a `tail` with a topic in place of its engine. */
export function runReader(fleet: ReaderSettings, options: TailOptions): Promise<void> {
  return tail(options, (db) => new Publisher(db, fleet, options));
}

class Publisher implements Downstream {
  readonly #relay: Relay;
  readonly #link: Link;
  readonly #stopping = new AbortController();
  #publishing?: Promise<void>;
  #sources: SourceStatus[] = [];
  #healthSentAt = 0;
  #parcelSentAt = 0;

  constructor(
    db: Database,
    private readonly fleet: ReaderSettings,
    options: TailOptions,
  ) {
    this.#relay = new Relay(db);
    this.#link = new Link(fleet, options);
  }

  push(write: Write): void {
    this.#relay.push(write);
  }

  advance(cluster: string, time: number, quiet: boolean): void {
    this.#relay.advance(cluster, time, quiet);
  }

  /** The buffer has already marked every cluster as quiet, which has the detectors release what they hold. */
  flush(): void {}

  save(_watermarks: unknown, statuses: SourceStatus[]): Transition[] {
    this.#relay.save();
    this.#sources = statuses;
    return [];
  }

  start(): Promise<void> {
    this.#publishing = this.#link
      .keep((broker, signal) => this.#publish(broker, signal), this.#stopping.signal)
      .finally(() => this.#stopping.abort());
    return this.#publishing;
  }

  async drain(): Promise<string | undefined> {
    const { signal } = this.#stopping;
    const began = Date.now();
    this.#healthSentAt = 0;
    const isDone = (): boolean => this.#relay.outbox.size === 0 && this.#healthSentAt >= began;
    while (!isDone() && !signal.aborted && Date.now() - Math.max(began, this.#parcelSentAt) < DRAIN_PATIENCE) {
      await rest(POLL_MS, signal);
    }
    return this.#relay.outbox.size > 0 ? 'some writes could not be published. The next run will send them.' : undefined;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#publishing?.catch(() => {});
  }

  defineMetrics(define: Define): void {
    defineSingle(
      define,
      'fleet_outbox_parcels',
      'Batches of writes that wait to be published.',
      () => this.#relay.outbox.size,
    );
  }

  /** One loop sends both, so a reader that cannot publish its writes does not go on saying that it is well. */
  async #publish(broker: FleetBroker, signal: AbortSignal): Promise<void> {
    const { outbox } = this.#relay;
    while (!signal.aborted) {
      const parcel = outbox.oldest(this.fleet.partitions);
      if (parcel) {
        await broker.publish('writes', parcel.messages);
        outbox.remove(parcel);
        this.#parcelSentAt = Date.now();
      }
      if (this.#sources.length > 0 && Date.now() - this.#healthSentAt >= HEALTH_INTERVAL)
        await this.#sendHealth(broker);
      this.#link.working();
      if (!parcel) await rest(POLL_MS, signal);
    }
  }

  async #sendHealth(broker: FleetBroker): Promise<void> {
    const at = Date.now();
    const values = encodeMessage({ type: 'health', reader: this.fleet.name, sources: this.#sources });
    await broker.publish(
      'incidents',
      values.map((value) => ({ partition: 0, key: null, value })),
    );
    this.#healthSentAt = at;
  }
}
