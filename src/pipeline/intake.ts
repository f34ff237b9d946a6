import type { AuditRecord } from '../audit/record.js';
import { Redactor } from '../audit/redact.js';
import { eventTime, isCompletedWrite, toWrite } from '../audit/to-write.js';
import type { Write } from '../audit/write.js';

export interface IntakeOptions {
  hashKey: Uint8Array;
  /** For input whose envelope names no cluster. */
  cluster?: string;
  /** Milliseconds, both inclusive. */
  since?: number;
  until?: number;
}

export interface IntakeCounts {
  events: number;
  writes: number;
  /** Of the events inside the time range. */
  logBytes: number;
  skipped: Record<string, number>;
  from?: number;
  to?: number;
}

/** Turns audit events into redacted writes, and counts every event that it lets through or drops. */
export class Intake {
  readonly counts: IntakeCounts = { events: 0, writes: 0, logBytes: 0, skipped: {} };
  readonly #options: IntakeOptions;
  readonly #redactor: Redactor;

  constructor(options: IntakeOptions) {
    this.#options = options;
    this.#redactor = new Redactor(options.hashKey);
  }

  accept(record: AuditRecord): Write | undefined {
    const { counts } = this;
    const { since = 0, until = Number.POSITIVE_INFINITY, cluster = 'default' } = this.#options;
    const isWrite = isCompletedWrite(record.event);
    counts.events++;
    if (isWrite) counts.writes++;

    const time = eventTime(record);
    if (time !== undefined && (time < since || time > until)) return this.skip('outside-time-range');
    counts.logBytes += record.bytes;
    if (time === undefined) return isWrite ? this.skip('no-timestamp') : undefined;
    counts.from = Math.min(counts.from ?? time, time);
    counts.to = Math.max(counts.to ?? time, time);
    if (!isWrite) return undefined;
    return toWrite(record, time, (record.cluster ?? cluster).toLowerCase(), this.#redactor) ?? this.skip('no-resource');
  }

  skip(reason: string): undefined {
    this.counts.skipped[reason] = (this.counts.skipped[reason] ?? 0) + 1;
  }
}
