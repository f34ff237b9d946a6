import { Tables } from '../../detect/state/codec.js';
import { TRAFFIC } from '../../detect/state/records.js';
import { addTraffic, emptyTraffic, summarise } from '../../detect/traffic.js';
import type { CollectorSettings } from '../../live/fleet-settings.js';
import type { IncidentKeeper } from '../../live/incident-keeper.js';
import { Incident, type IncidentUpdates, type Transition } from '../../model/incident.js';
import type { SourceStatus } from '../../model/source-status.js';
import { readSaved, writeCheckpoint } from '../../store/checkpoint.js';
import { assertInPlace, type Database, inTransaction } from '../../store/database.js';
import { saveSources } from '../../store/sources.js';
import { saveTraffic } from '../../store/traffic.js';
import type { Page } from '../broker.js';
import { Inbox } from '../framing.js';
import { type Progress, ToCollector } from '../messages.js';
import { FORGET_AFTER, fleetStatuses, type Heard, type Hearing } from './health.js';

/** What the collector has read, saved in one transaction with the offsets that it has read up to. */
export class Collection {
  readonly #part: string;
  readonly #inboxes: Inbox<ToCollector>[];
  readonly #hearing: Hearing;
  readonly #changed = new Set<number>();
  readonly #updates: IncidentUpdates[] = [];

  constructor(
    private readonly db: Database,
    private readonly keeper: IncidentKeeper,
    { topicPrefix, partitions, silenceSeconds }: CollectorSettings,
    now: number,
  ) {
    this.#part = `fleet/collector/${topicPrefix}`;
    const load = <T>(key: string): T | undefined => readSaved<T>(db, this.#part, key) ?? undefined;
    this.#inboxes = Array.from({ length: partitions }, (_, id) => new Inbox(ToCollector, load(`place/${id}`)));
    this.#hearing = {
      readers: new Map(load<[string, Heard<SourceStatus[]>][]>('readers')),
      partitions: this.#inboxes.map((_, id) => load<Heard<Progress>>(`progress/${id}`)),
      skipped: this.#inboxes.map(({ place }) => place.skipped),
      startedAt: now,
      listeningSince: now,
      error: null,
      silenceSeconds,
    };
  }

  offset(partition: number): number {
    return this.#inboxes[partition]?.place.offset ?? 0;
  }

  take(partition: number, page: Page, now: number): void {
    const inbox = this.#inboxes[partition];
    if (!inbox || page.next === inbox.place.offset) return;
    this.#changed.add(partition);
    inbox.take(page, (message) => {
      if (message.type === 'health') {
        this.#hearing.readers.set(message.reader, { at: now, report: message.sources });
        return;
      }
      const incidents = message.incidents.filter((one): one is Incident => Incident.safeParse(one).success);
      if (incidents.length < message.incidents.length)
        inbox.skip('malformed', message.incidents.length - incidents.length);
      if (incidents.length + message.withdrawn.length > 0)
        this.#updates.push({ incidents, withdrawn: message.withdrawn });
      this.#hearing.partitions[partition] = { at: now, report: message.progress };
    });
  }

  /** Tells whether the collector can read, which it must before it blames anyone for being silent. */
  listening({ isReady, error }: { isReady: boolean; error: string | null }, now: number): void {
    if (!isReady) this.#hearing.listeningSince = now;
    this.#hearing.error = error && `the collector cannot read the incidents topic: ${error}`;
  }

  statuses(now: number): SourceStatus[] {
    return fleetStatuses(this.#hearing, now);
  }

  /** After a failure, memory is ahead of the database, so the process must end without another attempt. */
  save(now: number, { stopped }: { stopped: boolean }): Transition[] {
    const { readers } = this.#hearing;
    for (const [name, { at }] of readers) if (now - at > FORGET_AFTER) readers.delete(name);
    assertInPlace(this.db);
    return inTransaction(this.db, () => {
      saveSources(this.db, this.statuses(now), stopped);
      const news = this.#updates.splice(0).flatMap((updates) => this.keeper.store(updates));
      if (this.#changed.size > 0) this.#saveProgress();
      return news;
    });
  }

  #saveProgress(): void {
    const { readers, partitions } = this.#hearing;
    const entry = (key: string, value: unknown): [string, string] => [key, JSON.stringify(value ?? null)];
    const changes = [...this.#changed].flatMap((id) => [
      entry(`place/${id}`, this.#inboxes[id]?.place),
      entry(`progress/${id}`, partitions[id]),
    ]);
    this.#changed.clear();
    writeCheckpoint(this.db, this.#part, [...changes, entry('readers', [...readers])]);

    const traffic = emptyTraffic();
    const clocks = new Map<string, number>();
    for (const report of partitions.flatMap((heard) => heard?.report ?? [])) {
      addTraffic(traffic, TRAFFIC.load(report.traffic, new Tables()));
      for (const [cluster, clock] of report.clocks) clocks.set(cluster, Math.max(clock, clocks.get(cluster) ?? 0));
    }
    saveTraffic(this.db, summarise(traffic, [...clocks.keys()]));
    this.keeper.expire(clocks);
  }
}
