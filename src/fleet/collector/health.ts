import { sum } from '../../base/numbers.js';
import { DAY, isoTime, SECOND } from '../../base/time.js';
import type { SourceStatus } from '../../model/source-status.js';
import type { Progress } from '../messages.js';

/** The latest word from a reader or about a partition, and when by the collector's clock it came. */
export interface Heard<Report> {
  at: number;
  report: Report;
}

export interface Hearing {
  readers: Map<string, Heard<SourceStatus[]>>;
  /** One entry for each partition. */
  partitions: (Heard<Progress> | undefined)[];
  /** What the collector itself could not use. */
  skipped: Record<string, number>[];
  startedAt: number;
  /** The last moment at which the collector was not reading. Silence counts only from then on. */
  listeningSince: number;
  /** Why the collector cannot read. */
  error: string | null;
  silenceSeconds: number;
}

/** A reader that has been silent for this long is taken to be gone. */
export const FORGET_AFTER = 7 * DAY;
const CATCHING_UP_FROM = 50_000;

/** `unknown` neither raises an alert nor ends one. */
function judge(heardAt: number, hearing: Hearing, now: number): 'heard' | 'silent' | 'unknown' {
  const { startedAt, listeningSince, silenceSeconds } = hearing;
  const patience = silenceSeconds * SECOND;
  if (heardAt >= startedAt && now - heardAt <= patience) return 'heard';
  return now - listeningSince > patience ? 'silent' : 'unknown';
}

function readerStatuses(hearing: Hearing, now: number): SourceStatus[] {
  return [...hearing.readers].flatMap(([reader, { at, report }]) =>
    report.map((status): SourceStatus => {
      const named = { ...status, name: `${reader}:${status.name}`, updatedAt: isoTime(now) };
      const verdict = judge(at, hearing, now);
      if (verdict === 'heard') return named;
      if (verdict === 'unknown') return { ...named, state: 'starting' };
      return { ...named, state: 'failing', error: `the reader has not been heard from since ${isoTime(at)}` };
    }),
  );
}

function addUp(all: Record<string, number>[]): Record<string, number> {
  const total = new Map<string, number>();
  for (const [reason, count] of all.flatMap(Object.entries)) total.set(reason, (total.get(reason) ?? 0) + count);
  return Object.fromEntries(total);
}

/** The detectors as one more source, so that a partition without one raises the same alert as a silent log. */
function detectorsStatus(hearing: Hearing, now: number): SourceStatus {
  const reports = hearing.partitions.flatMap((heard) => heard?.report ?? []);
  const times = hearing.partitions.map((heard) => heard?.at ?? 0);
  const verdicts = times.map((at) => judge(at, hearing, now));
  const silent = verdicts.flatMap((verdict, partition) => (verdict === 'silent' ? partition : []));
  const error =
    hearing.error ?? (silent.length > 0 ? `no detector is working on partition ${silent.join(', ')}` : null);
  const backlog = sum(reports, (report) => report.backlog);
  const flow = backlog >= CATCHING_UP_FROM ? 'catching-up' : 'live';
  const oldest = Math.min(...times);
  return {
    name: 'detectors',
    type: 'fleet',
    state: error ? 'failing' : verdicts.includes('unknown') ? 'starting' : flow,
    error,
    updatedAt: isoTime(now),
    lastDataAt: oldest > 0 ? isoTime(oldest) : null,
    lagSeconds: null,
    backlog: { amount: backlog, unit: 'messages' },
    // The readers' rows have counted them.
    events: 0,
    writes: 0,
    late: sum(reports, (report) => report.late),
    skipped: addUp([...reports.map(({ skipped }) => skipped), ...hearing.skipped]),
    clusters: [],
  };
}

/** The rows from which alerts and the dashboard learn the health of the whole fleet. */
export function fleetStatuses(hearing: Hearing, now: number): SourceStatus[] {
  const statuses = [...readerStatuses(hearing, now), detectorsStatus(hearing, now)];
  return [...new Map(statuses.map((status) => [status.name, status])).values()];
}
