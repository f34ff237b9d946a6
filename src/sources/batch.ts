import type { AuditRecord } from '../audit/record.js';

export interface BatchSink {
  record(record: AuditRecord): void;
  skip(reason: string): void;
}

/** A finite supply of audit records in any order. It resolves once it has given all of them to the sink. */
export type BatchSource = (sink: BatchSink) => Promise<void>;
