import type { AuditRecord } from '../audit/record.js';

/** Each key is counted in a report's `stats.skipped`; its text follows a file name and line. */
export const SKIP_REASONS = {
  malformed: 'not valid JSON, CSV or YAML',
  'not-audit-event': 'not a Kubernetes audit event',
  'too-large': 'larger than 16 MiB, the limit for one event',
  'too-deep': 'nested deeper than 200 levels',
} as const;
export type SkipReason = keyof typeof SKIP_REASONS;

/** Receives whatever a decoder finds. A skip never carries the text that was skipped, which may hold secrets. */
export interface RecordSink {
  record(record: AuditRecord): void;
  skip(reason: SkipReason): void;
}

/** What the layers around an event say about it. */
export type Origin = Pick<AuditRecord, 'cluster' | 'envelopeTime'>;
