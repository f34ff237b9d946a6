import { Alerting, type AlertingOptions } from '../alerts/alerting.js';
import { DAY, HOUR } from '../base/time.js';
import type { IncidentUpdates, Transition } from '../model/incident.js';
import type { Database } from '../store/database.js';
import { expireIncidents } from '../store/retention.js';
import { type Define, defineAlertMetrics, defineIncidentMetrics } from './metrics.js';
import type { PipelineSettings } from './settings.js';
import { storeUpdates } from './transitions.js';

/** Stores incidents, alerts on them, and deletes them once they are old. */
export class IncidentKeeper {
  readonly alerting: Alerting;
  /** For each cluster, the event time at which old incidents were last looked for. */
  readonly #expiredAt = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly settings: PipelineSettings,
    options: AlertingOptions,
  ) {
    this.alerting = new Alerting(db, settings.alerts, options);
  }

  /** Call it inside a transaction. */
  store(updates: IncidentUpdates): Transition[] {
    const { changes, news } = storeUpdates(this.db, updates);
    this.alerting.record(changes);
    return news;
  }

  /** Takes the event time that each cluster has reached. */
  expire(clocks: Iterable<[string, number]>): void {
    for (const [cluster, time] of clocks) {
      if (time < (this.#expiredAt.get(cluster) ?? 0) + HOUR) continue;
      this.#expiredAt.set(cluster, time);
      expireIncidents(this.db, cluster, time - this.settings.retentionDays * DAY);
    }
  }

  /** Waits for the alerts to be delivered, and says so if some were not. */
  async drain(): Promise<string | undefined> {
    const undelivered = await this.alerting.drain();
    return undelivered > 0 ? `${undelivered} alerts could not be delivered. The next run will send them.` : undefined;
  }

  defineMetrics(define: Define): void {
    defineIncidentMetrics(define, this.db);
    defineAlertMetrics(define, this.alerting);
  }
}
