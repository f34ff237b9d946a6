import { MINUTE, SECOND } from '../../base/time.js';
import type { Downstream, Sender } from '../../live/downstream.js';
import type { ReaderSettings } from '../../live/fleet-settings.js';
import { type Define, defineSingle } from '../../live/metrics.js';
import type { TailOptions } from '../../live/tail.js';
import type { Transition } from '../../model/incident.js';
import type { SourceStatus } from '../../model/source-status.js';
import { rest } from '../../sources/live.js';
import type { Database } from '../../store/database.js';
import type { Vault } from '../../store/vault.js';
import type { FleetBroker } from '../broker.js';
import { encodeMessage } from '../framing.js';
import { Link } from '../link.js';
import { Relay } from './relay.js';

const POLL_MS = 100;
const HEALTH_INTERVAL = 5 * SECOND;
const DRAIN_PATIENCE = MINUTE;

/** A reader is a `tail` with this in place of its engine. */
export class Publisher extends Relay implements Downstream, Sender {
  readonly sender = this;
  readonly #link: Link;
  readonly #stopping = new AbortController();
  #publishing?: Promise<void>;
  #sources: SourceStatus[] = [];
  #healthSentAt = 0;
  #parcelSentAt = 0;

  constructor(
    db: Database,
    vault: Vault,
    private readonly fleet: ReaderSettings,
    options: TailOptions,
  ) {
    super(db, vault);
    this.#link = new Link(fleet, options);
  }

  /** The buffer has already marked every cluster as quiet, which has the detectors release what they hold. */
  flush(): void {}

  override save(_watermarks?: unknown, statuses: SourceStatus[] = []): Transition[] {
    super.save();
    this.#sources = statuses;
    return [];
  }

  start(): Promise<void> {
    this.#publishing = this.#link
      .keep((broker, signal) => this.#publish(broker, signal), this.#stopping.signal)
      .finally(() => this.#stopping.abort());
    return this.#publishing;
  }

  async drain(): Promise<number> {
    const { signal } = this.#stopping;
    const began = Date.now();
    this.#healthSentAt = 0;
    const isDone = (): boolean => this.outbox.size === 0 && this.#healthSentAt >= began;
    while (!isDone() && !signal.aborted && Date.now() - Math.max(began, this.#parcelSentAt) < DRAIN_PATIENCE) {
      await rest(POLL_MS, signal);
    }
    return this.outbox.size;
  }

  describeUnsent(): string {
    return 'some writes could not be published.';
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
      () => this.outbox.size,
    );
  }

  /** One loop sends both, so a reader that cannot publish its writes does not go on saying that it is well. */
  async #publish(broker: FleetBroker, signal: AbortSignal): Promise<void> {
    const { outbox } = this;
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
    const messages = values.map((value) => ({ partition: 0, key: null, value }));
    await broker.publish('incidents', messages);
    this.#healthSentAt = at;
  }
}
