import { MINUTE } from '../base/time.js';
import { type Database, prepared } from './database.js';

/**
 * `no-data`: reachable, but silent for longer than a working cluster can be. `failing`: it cannot be read, and `tail`
 * keeps trying. `stopped`: no `tail` is running.
 */
export const SOURCE_STATES = ['starting', 'catching-up', 'live', 'no-data', 'failing', 'stopped'] as const;
export type SourceState = (typeof SOURCE_STATES)[number];

/** The health of one source of `tail`. Times are ISO 8601. Cluster names and `error` are untrusted text. */
export interface SourceStatus {
  name: string;
  type: string;
  state: SourceState;
  /** Why it is failing. */
  error: string | null;
  /** When `tail` wrote this. */
  updatedAt: string;
  /** When the last event arrived, by the clock. */
  lastDataAt: string | null;
  /** How much older than the clock the newest write is. */
  lagSeconds: number | null;
  /** What is still unread, where the source can tell. */
  backlog: { amount: number; unit: 'bytes' | 'messages' } | null;
  /** The counts run from the creation of the database. */
  events: number;
  writes: number;
  /** Writes that came after later ones had been examined. */
  late: number;
  skipped: Record<string, number>;
  /** `silent` marks a cluster that has no data, although others on the source may. */
  clusters: { name: string; latestWrite: string; silent: boolean }[];
}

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
