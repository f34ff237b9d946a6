import type { IncidentUpdates, Transition } from '../model/incident.js';
import { type Incident, severityRank } from '../model/incident.js';
import type { Database } from '../store/database.js';
import { applyUpdates, getIncident, type StoreChanges } from '../store/incidents.js';

function eventOf(before: Incident | undefined, after: Incident): Transition['event'] | undefined {
  if (before?.status !== after.status) return after.status === 'open' ? 'opened' : 'resolved';
  return after.status === 'open' && severityRank(after.severity) > severityRank(before.severity)
    ? 'worsened'
    : undefined;
}

/** Stores the updates, and tells the news among them from mere growth. */
export function storeUpdates(db: Database, updates: IncidentUpdates): { changes: StoreChanges; news: Transition[] } {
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
