import type { Transition } from '../model/incident.js';
import type { SourceStatus } from '../model/source-status.js';
import type { Define } from './metrics.js';
import type { OrderedSink } from './reorder-buffer.js';

/** What a live pipeline hands its ordered writes to: an engine of its own, or a fleet's topic. */
export interface Downstream extends OrderedSink {
  /** The input has ended. */
  flush(): void;
  /** Called inside the transaction that saves the cursors. `watermarks` is how far each cluster has been released. */
  save(watermarks: [string, number][], statuses: SourceStatus[]): Transition[];
  /** Sends what has been saved, until `stop`. */
  start(): Promise<void>;
  /** Waits for everything to be sent, and says what was not. */
  drain(): Promise<string | undefined>;
  stop(): Promise<void>;
  defineMetrics(define: Define): void;
}
