import type { Incident } from '../model/incident.js';
import type { Database } from '../store/database.js';
import { listIncidents } from '../store/incidents.js';

/** Every stored incident, worst first. They are read again only after another process has written. */
export function cachedIncidents(db: Database): () => Incident[] {
  let seen: unknown;
  let incidents: Incident[] = [];
  return () => {
    const version = db.pragma('data_version', { simple: true });
    if (version !== seen) incidents = listIncidents(db);
    seen = version;
    return incidents;
  };
}
