import { type Database, prepared } from './database.js';

/** Deletes a cluster's resolved incidents whose last write is older than `before`, and returns how many. */
export function expireIncidents(db: Database, cluster: string, before: number): number {
  const sql = "DELETE FROM incidents WHERE cluster = ? AND status = 'resolved' AND last_seen < ?";
  return prepared(db, sql).run(cluster, before).changes;
}
