import type { Write } from '../audit/write.js';
import type { Incident } from '../incident/incident.js';
import type { Stats } from '../incident/report.js';
import type { DetectionSettings } from './settings.js';

export interface IncidentUpdates {
  /** New or changed incidents, to be upserted by `id`. */
  incidents: Incident[];
  /** IDs given out earlier that turned out to be part of another incident, or no incident at all. */
  withdrawn: string[];
}

export type EngineStats = Omit<Stats, 'events' | 'writes' | 'skipped' | 'logBytes' | 'from' | 'to'>;

/** The interface of the detection engine. The detectors are not connected yet. */
export declare class Engine {
  /** `saved` is every entry that `takeCheckpoint` has produced and not since removed. */
  constructor(settings: DetectionSettings, saved?: Iterable<[string, string]>);
  /** Takes each cluster's writes in `compareWrites` order. Repeats are dropped and counted. */
  push(write: Write): void;
  /** Promises that no write older than `time` will follow, which releases writes held to repair their order. */
  advance(time: number, cluster?: string): void;
  /** Ends the input: releases every held write. */
  flush(): void;
  /** What changed since the last call. The final result does not depend on how often this is called. */
  takeUpdates(): IncidentUpdates;
  /** The state that changed since the last call, held writes included, by key; null removes a key. Call `takeUpdates` first. */
  takeCheckpoint(): Map<string, string | null>;
  stats(): EngineStats;
}
