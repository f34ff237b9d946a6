import { SECOND } from '../../base/time.js';
import { sendTheRest } from '../../live/downstream.js';
import type { CollectorSettings } from '../../live/fleet-settings.js';
import { IncidentKeeper } from '../../live/incident-keeper.js';
import { type Define, defineHealthMetrics, defineSingle } from '../../live/metrics.js';
import { observe, type TailOptions } from '../../live/tail.js';
import { rest } from '../../sources/live.js';
import type { Database } from '../../store/database.js';
import type { FleetBroker } from '../broker.js';
import { Link } from '../link.js';
import { Collection } from './collection.js';

const IDLE_MS = 500;
const SAVE_INTERVAL = SECOND;

export class Collector {
  readonly #keeper: IncidentKeeper;
  readonly #collection: Collection;
  readonly #link: Link;
  readonly #ended = new AbortController();
  readonly #states = new Map<string, string>();
  #failure?: unknown;
  #savedAt = Date.now();

  constructor(
    db: Database,
    private readonly fleet: CollectorSettings,
    private readonly options: TailOptions,
  ) {
    const { settings, log, start } = options;
    this.#keeper = new IncidentKeeper(db, settings, { log, includePast: start === 'beginning' });
    this.#collection = new Collection(db, this.#keeper, fleet, Date.now());
    this.#link = new Link(fleet, options);
  }

  async run(): Promise<void> {
    const { options } = this;
    const closeServer = await observe(options, {
      savedAt: () => this.#savedAt,
      unready: () => (this.#link.isReady ? [] : [this.#link.source.name]),
      defineMetrics: (define) => this.#defineMetrics(define),
    });
    options.log.info({ role: 'collector', database: options.database }, 'started');
    const signal = AbortSignal.any([options.signal, this.#ended.signal]);
    const fail = (error: unknown): void => {
      this.#failure ??= error;
      this.#ended.abort();
    };
    this.#keeper.alerting.start().catch(fail);
    const reading = this.#link.keep((broker, stopping) => this.#read(broker, stopping), signal).catch(fail);
    try {
      do {
        await rest(SAVE_INTERVAL, signal);
        this.#save({ stopped: false });
      } while (!signal.aborted);
      if (!this.#failure && !options.signal.aborted)
        await sendTheRest(this.#keeper.alerting, options.signal).catch(fail);
      this.#save({ stopped: true });
    } finally {
      this.#ended.abort();
      await Promise.all([reading, this.#keeper.alerting.stop()]);
      closeServer();
    }
    if (this.#failure) throw this.#failure;
    options.log.info('stopped');
  }

  async #read(broker: FleetBroker, signal: AbortSignal): Promise<void> {
    const partitions = Array.from({ length: this.fleet.partitions }, (_, id) => id);
    while (!signal.aborted) {
      const pages = await Promise.all(
        partitions.map((id) => broker.read('incidents', id, this.#collection.offset(id))),
      );
      if (signal.aborted) return;
      for (const [id, page] of pages.entries()) this.#collection.take(id, page, Date.now());
      this.#link.working();
      if (this.options.exitAtEnd && pages.every(({ next, end }) => next >= end)) this.#ended.abort();
      if (pages.every(({ from, next, end }) => next >= end || next === from)) await rest(IDLE_MS, signal);
    }
  }

  #save(options: { stopped: boolean }): void {
    const now = Date.now();
    this.#collection.listening(this.#link, now);
    for (const transition of this.#collection.save(now, options)) this.options.onTransition(transition);
    this.#savedAt = now;
    for (const { name, state, error } of this.#collection.statuses(now)) {
      const level = state === 'failing' || state === 'no-data' || state === 'dropping' ? 'warn' : 'info';
      if (state !== (this.#states.get(name) ?? 'starting'))
        this.options.log[level]({ source: name, state, error }, 'the source changed state');
      this.#states.set(name, state);
    }
  }

  #defineMetrics(define: Define): void {
    defineHealthMetrics(define, () => this.#collection.statuses(Date.now()));
    defineSingle(define, 'checkpoint_timestamp_seconds', 'When state was last saved.', () => this.#savedAt / SECOND);
    this.#keeper.defineMetrics(define);
  }
}
