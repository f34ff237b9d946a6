import type { ObjectId } from '../kubernetes/identity.js';
import type { Write } from '../model/write.js';
import { readHead, readObjectId } from './audit/head.js';
import type { AuditRecord } from './audit/record.js';
import { Redactor, type Secrecy } from './audit/redact.js';
import { eventTime, isCompletedWrite, readParticulars, toWrite } from './audit/to-write.js';
import type { EventRun } from './formats/native-lines.js';

export interface IntakeOptions extends Secrecy {
  /** For input whose envelope names no cluster. */
  cluster?: string;
  /** Milliseconds, both inclusive. */
  since?: number;
  until?: number;
}

export interface IntakeCounts {
  events: number;
  writes: number;
  /** The writes among the events that were skipped as outside the time range. */
  writesOutside?: number;
  /** Of the events inside the time range. */
  logBytes: number;
  skipped: Record<string, number>;
  from?: number;
  to?: number;
}

/** Turns audit events into redacted writes, and counts every event that it lets through or drops. */
export class Intake {
  readonly counts: IntakeCounts = { events: 0, writes: 0, logBytes: 0, skipped: {} };
  /** The cluster of input that names none. */
  readonly cluster: string;
  readonly since: number;
  readonly until: number;
  readonly #redactor: Redactor;

  constructor(options: IntakeOptions) {
    const { cluster = 'default', since = 0, until = Number.POSITIVE_INFINITY } = options;
    this.cluster = cluster.toLowerCase();
    this.since = since;
    this.until = until;
    this.#redactor = new Redactor(options);
  }

  accept(record: AuditRecord): Write | undefined {
    const isWrite = isCompletedWrite(record.event);
    const time = eventTime(record);
    if (!this.count(isWrite, time, record.bytes) || !isWrite) return undefined;
    if (time === undefined) return this.skip('no-timestamp');
    const head = readHead(record.event, this.#clusterOf(record));
    return head ? toWrite(head, readParticulars(record, time), this.#redactor) : this.skip('no-resource');
  }

  /** Counts an event, for a caller that need not parse it. False if it is outside the time range. */
  count(isWrite: boolean, time: number | undefined, bytes: number): boolean {
    const { counts } = this;
    counts.events++;
    if (isWrite) counts.writes++;
    if (time !== undefined && !this.covers(time)) {
      counts.writesOutside = (counts.writesOutside ?? 0) + Number(isWrite);
      return this.skip('outside-time-range') ?? false;
    }
    counts.logBytes += bytes;
    if (time !== undefined) widen(counts, time);
    return true;
  }

  /** Counts events inside the time range that are no completed writes. */
  countPassive({ events, bytes, from, to }: EventRun): void {
    if (events === 0) return;
    this.counts.events += events;
    this.counts.logBytes += bytes;
    widen(this.counts, from);
    widen(this.counts, to);
  }

  covers(time: number): boolean {
    return time >= this.since && time <= this.until;
  }

  /** When and where the write is that `accept` would return, without the cost of making it. It counts nothing. */
  place(record: AuditRecord): { time: number; object: ObjectId } | undefined {
    const time = isCompletedWrite(record.event) ? eventTime(record) : undefined;
    if (time === undefined || !this.covers(time)) return undefined;
    const object = readObjectId(record.event, this.#clusterOf(record));
    return object && { time, object };
  }

  skip(reason: string, count = 1): undefined {
    this.counts.skipped[reason] = (this.counts.skipped[reason] ?? 0) + count;
  }

  #clusterOf({ cluster }: AuditRecord): string {
    return cluster?.toLowerCase() ?? this.cluster;
  }
}

function widen(counts: IntakeCounts, time: number): void {
  if (counts.from === undefined || time < counts.from) counts.from = time;
  if (counts.to === undefined || time > counts.to) counts.to = time;
}

/** Adds `more` to `total`, and returns it. */
export function addCounts(total: IntakeCounts, more: IntakeCounts): IntakeCounts {
  total.events += more.events;
  total.writes += more.writes;
  total.logBytes += more.logBytes;
  if (more.writesOutside) total.writesOutside = (total.writesOutside ?? 0) + more.writesOutside;
  for (const [reason, count] of Object.entries(more.skipped))
    total.skipped[reason] = (total.skipped[reason] ?? 0) + count;
  for (const time of [more.from, more.to]) if (time !== undefined) widen(total, time);
  return total;
}
