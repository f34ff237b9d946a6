import { MINUTE } from '../base/time.js';
import type { SourceStatus } from '../model/source-status.js';
import { type Database, prepared } from './database.js';

/** A running `tail` refreshes its rows every few seconds; a killed one cannot say that it has stopped. */
const STALE_AFTER = MINUTE;

/** By name. Empty if `tail` has never run on this database. */
export function listSources(db: Database, now = Date.now()): SourceStatus[] {
  return prepared<{ document: string }>(db, 'SELECT document FROM sources ORDER BY name')
    .all()
    .map(({ document }) => JSON.parse(document) as SourceStatus)
    .map((status) => (now - Date.parse(status.updatedAt) > STALE_AFTER ? { ...status, state: 'stopped' } : status));
}

/** Replaces every row. Call it inside a transaction. */
export function saveSources(db: Database, statuses: readonly SourceStatus[]): void {
  prepared(db, 'DELETE FROM sources').run();
  for (const status of statuses) {
    prepared(db, 'INSERT INTO sources (name, document) VALUES (?, ?)').run(status.name, JSON.stringify(status));
  }
}
