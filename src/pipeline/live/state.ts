import type { Alerting } from '../../alerts/alerting.js';
import { Engine } from '../../detect/engine.js';
import { Cursor } from '../../sources/cursor.js';
import type { OpenedSource } from '../../sources/registry.js';
import { readCheckpoint, writeCheckpoint } from '../../store/checkpoint.js';
import { type Database, inTransaction } from '../../store/database.js';
import { expireIncidents } from '../../store/retention.js';
import { saveSources } from '../../store/sources.js';
import { saveTraffic } from '../../store/traffic.js';
import { DAY, HOUR, SECOND } from '../../time.js';
import type { PipelineSettings } from '../settings.js';
import type { SourceLanes } from './lanes.js';
import { ReorderBuffer } from './reorder-buffer.js';
import { SourceMonitor } from './source-monitor.js';
import { storeUpdates, type Transition } from './transitions.js';

export interface SourceState {
  source: OpenedSource;
  cursor: Cursor;
  lanes: SourceLanes;
  monitor: SourceMonitor;
}

/** Everything that has to survive a restart, restored from one transaction and saved in one. */
export class LiveState {
  readonly engine: Engine;
  readonly buffer: ReorderBuffer;
  readonly sources: SourceState[];
  savedAt = Date.now();
  /** For each cluster, the event time at which old incidents were last looked for. */
  readonly #expiredAt = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly settings: PipelineSettings,
    sources: OpenedSource[],
    private readonly alerting: Alerting,
  ) {
    const now = Date.now();
    const engine = new Engine(settings.detection, readCheckpoint(db, 'engine'));
    this.engine = engine;
    this.buffer = new ReorderBuffer(
      {
        push: (write) => engine.push(write),
        // The engine holds the newest writes in case a neighbour overtakes them. In a quiet cluster none will.
        advance: (cluster, time, quiet) => engine.advance(quiet ? Number.POSITIVE_INFINITY : time, cluster),
      },
      settings.maxBufferMB * 2 ** 20,
      now,
      readCheckpoint(db, 'buffer'),
    );
    const monitors = new Map(readCheckpoint(db, 'monitors'));
    this.sources = sources.map((source) => {
      const lanes = this.buffer.addSource(source.family, source.latenessSeconds * SECOND);
      const saved = monitors.get(source.name);
      const monitor = new SourceMonitor(source, lanes, now, saved ? JSON.parse(saved) : undefined);
      return { source, lanes, monitor, cursor: new Cursor(readCheckpoint(db, `cursor/${source.name}`)) };
    });
  }

  /** After a failure, memory is ahead of the database, so the process must end without another attempt. */
  save({ stopped }: { stopped: boolean }): Transition[] {
    const { db } = this;
    const now = Date.now();
    const news = inTransaction(db, () => {
      const statuses = this.sources.map(({ monitor }) => monitor.status(now));
      saveSources(db, stopped ? statuses.map((status) => ({ ...status, state: 'stopped' })) : statuses);
      const { changes, news } = storeUpdates(db, this.engine.takeUpdates());
      this.alerting.record(changes);
      saveTraffic(db, this.engine.stats());
      writeCheckpoint(db, 'engine', this.engine.takeCheckpoint());
      writeCheckpoint(db, 'buffer', this.buffer.takeCheckpoint());
      for (const { source, cursor, monitor } of this.sources) {
        writeCheckpoint(db, `cursor/${source.name}`, cursor.takeChanges());
        writeCheckpoint(db, 'monitors', [[source.name, JSON.stringify(monitor.save())]]);
      }
      this.#expire();
      return news;
    });
    this.savedAt = now;
    return news;
  }

  #expire(): void {
    for (const [cluster, time] of this.buffer.watermarks()) {
      if (time < (this.#expiredAt.get(cluster) ?? 0) + HOUR) continue;
      this.#expiredAt.set(cluster, time);
      expireIncidents(this.db, cluster, time - this.settings.retentionDays * DAY);
    }
  }
}
