import type { Circumstances } from '../model/alerts/alert.js';
import { incidentsToWatch, loadAlerts, recordMembers, saveAlerts, wasAnnounced } from '../store/alerts.js';
import type { Database } from '../store/database.js';
import { loadMuting } from '../store/muting.js';
import type { Outbox } from '../store/outbox.js';
import { listSources } from '../store/sources.js';
import { planGroups } from './plan-groups.js';
import { healthOf, planSources } from './plan-sources.js';
import type { Destination } from './receivers/index.js';

export interface Occasion extends Pick<Circumstances, 'now' | 'timing' | 'includePast' | 'final'> {
  /** The incidents that have just been stored. */
  changedIds: readonly string[];
}

/** Reads the state of things, plans for each receiver, and stores the plans. Call it inside a transaction. */
export function decide(db: Database, outbox: Outbox, destinations: readonly Destination[], occasion: Occasion): void {
  const { now, changedIds } = occasion;
  const stored = destinations.map((destination) => ({
    destination,
    groups: loadAlerts(db, destination.name, 'group'),
  }));
  const memberIds = stored.flatMap(({ groups }) => groups.flatMap(({ members }) => members.map(({ id }) => id)));
  const incidents = incidentsToWatch(db, [...changedIds, ...memberIds]);
  const muting = loadMuting(db, now);
  const sources = listSources(db, now).flatMap(healthOf);

  for (const { destination, groups } of stored) {
    const { name, settings, acknowledges = false } = destination;
    const circumstances: Circumstances = {
      ...occasion,
      route: settings,
      muting,
      incidents,
      acknowledges,
      wasAnnounced: (id) => wasAnnounced(db, name, id),
      isBacklogged: (key) => outbox.hasPending(name, key),
    };
    const groupPlan = planGroups(groups, circumstances);
    for (const alert of [...saveAlerts(db, name, 'group', groupPlan.alerts), ...groupPlan.ended]) {
      if (alert.told) recordMembers(db, name, alert);
    }
    const sourcePlan = planSources(loadAlerts(db, name, 'source'), sources, circumstances);
    saveAlerts(db, name, 'source', sourcePlan.alerts);
    for (const notification of [...groupPlan.notifications, ...sourcePlan.notifications])
      outbox.add(name, notification);
  }
}
