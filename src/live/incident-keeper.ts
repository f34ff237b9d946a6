import { Alerting, type AlertingOptions } from '../alerts/alerting.js';
import { DAY, HOUR } from '../base/time.js';
import { type Incident, type IncidentUpdates, severityRank, type Transition } from '../model/incident.js';
import type { Database } from '../store/database.js';
import { applyUpdates, expireIncidents, getIncident, type StoreChanges } from '../store/incidents.js';
import { type Define, defineAlertMetrics, defineIncidentMetrics } from './metrics.js';
import type { PipelineSettings } from './settings.js';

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

function eventOf(before: Incident | undefined, after: Incident): Transition['event'] | undefined {
  if (before?.status !== after.status) return after.status === 'open' ? 'opened' : 'resolved';
  return after.status === 'open' && severityRank(after.severity) > severityRank(before.severity)
    ? 'worsened'
    : undefined;
}

/** Stores the updates, and tells the news among them from mere growth. */
function storeUpdates(db: Database, updates: IncidentUpdates): { changes: StoreChanges; news: Transition[] } {
  const known = [...updates.incidents.map(({ id }) => id), ...updates.withdrawn].flatMap(
    (id) => getIncident(db, id) ?? [],
  );
  const before = new Map(known.map((incident) => [incident.id, incident]));
  const changes = applyUpdates(db, updates);
  const news: Transition[] = [];
  for (const id of changes.removed) {
    const incident = before.get(id);
    if (incident) news.push({ event: 'withdrawn', incident });
  }
  for (const incident of changes.incidents) {
    const event = eventOf(before.get(incident.id), incident);
    if (event) news.push({ event, incident });
  }
  return { changes, news };
}
