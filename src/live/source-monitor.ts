import { DAY, isoTime, MINUTE, SECOND } from '../base/time.js';
import type { IntakeCounts } from '../ingest/intake.js';
import type { SourceState, SourceStatus } from '../model/source-status.js';
import type { Write } from '../model/write.js';
import type { OpenedSource } from '../sources/registry.js';
import type { SourceLanes } from './lanes.js';
import { Attempts } from './supervisor.js';

interface ClusterActivity {
  latestWrite: number;
  arrivedAt: number;
}

export interface SavedMonitor {
  counts: IntakeCounts;
  late: number;
  retimed: number;
  lastDataAt?: number;
  clusters: [string, ClusterActivity][];
}

/** A cluster that has been silent for this long is taken to be gone. */
const FORGET_AFTER = 7 * DAY;

/** Keeps one source's counts, and judges its health. */
export class SourceMonitor extends Attempts {
  /** Writes that came too late to be used. */
  late: number;
  /** Slow requests that were logged too late for their own time, and were given a later one. */
  retimed: number;
  lastDataAt: number | undefined;
  #counts: IntakeCounts;
  readonly #clusters: Map<string, ClusterActivity>;
  #backlog: SourceStatus['backlog'] = null;
  /** Silence counts only while the source is being read: not before the start, nor during a pause. */
  #listeningSince: number;

  constructor(
    override readonly source: Pick<OpenedSource, 'name' | 'type' | 'silenceSeconds'>,
    private readonly lanes: SourceLanes,
    private readonly startedAt: number,
    saved?: SavedMonitor,
  ) {
    super(source);
    this.late = saved?.late ?? 0;
    this.retimed = saved?.retimed ?? 0;
    this.lastDataAt = saved?.lastDataAt;
    this.#counts = saved?.counts ?? { events: 0, writes: 0, logBytes: 0, skipped: {} };
    this.#clusters = new Map(saved?.clusters);
    this.#listeningSince = startedAt;
  }

  /** Continues the saved counts in `counts`, which an Intake keeps up to date. */
  countWith(counts: IntakeCounts): void {
    this.#counts = Object.assign(counts, this.#counts);
  }

  override working(backlog: SourceStatus['backlog'] = null): void {
    super.working();
    this.#backlog = backlog;
  }

  sawWrite({ object, time }: Write, admission: 'held' | 'retimed' | 'late', now: number): void {
    if (admission !== 'held') this[admission]++;
    const known = this.#clusters.get(object.cluster)?.latestWrite ?? time;
    // A stray timestamp in the future gives way to the next write.
    this.#clusters.set(object.cluster, { latestWrite: known > now ? time : Math.max(known, time), arrivedAt: now });
  }

  /** Whether events are arriving, from the source as a whole or from one of its clusters. */
  flow(now: number, cluster?: string): 'starting' | 'flowing' | 'stalled' {
    const last = (cluster === undefined ? this.lastDataAt : this.#clusters.get(cluster)?.arrivedAt) ?? 0;
    if (now - Math.max(last, this.#listeningSince) > this.source.silenceSeconds * SECOND) return 'stalled';
    return last < this.startedAt ? 'starting' : 'flowing';
  }

  tick(now: number): void {
    if (this.error === null && this.lanes.all().some(({ paused }) => paused)) this.#listeningSince = now;
    for (const [name, { arrivedAt }] of this.#clusters) if (now - arrivedAt > FORGET_AFTER) this.#clusters.delete(name);
  }

  status(now: number): SourceStatus {
    const { events, writes, skipped } = this.#counts;
    const clusters = [...this.#clusters];
    const latestWrite = Math.max(...clusters.map(([, activity]) => activity.latestWrite));
    return {
      name: this.source.name,
      type: this.source.type,
      state: this.#state(now),
      error: this.error,
      updatedAt: isoTime(now),
      lastDataAt: this.lastDataAt === undefined ? null : isoTime(this.lastDataAt),
      lagSeconds: clusters.length > 0 ? Math.max(0, now - latestWrite) / SECOND : null,
      backlog: this.#backlog,
      events,
      writes,
      late: this.late + this.retimed,
      skipped: { ...skipped },
      clusters: clusters.map(([name, activity]) => ({
        name,
        latestWrite: isoTime(activity.latestWrite),
        silent: this.flow(now, name) === 'stalled',
      })),
    };
  }

  save(): SavedMonitor {
    const { late, retimed, lastDataAt } = this;
    return { counts: this.#counts, late, retimed, lastDataAt, clusters: [...this.#clusters] };
  }

  #state(now: number): SourceState {
    if (this.error !== null) return 'failing';
    const flow = this.flow(now);
    if (flow !== 'flowing') return flow === 'stalled' ? 'no-data' : 'starting';
    return now - this.lanes.caughtUpAt() > MINUTE ? 'catching-up' : 'live';
  }
}
