import type { AuditRecord } from '../ingest/audit/record.js';
import type { LogFile } from './find-files.js';

/** By path, what is still to be read of the files that a sink took over. */
export type Remainders = Map<string, Iterable<Buffer>>;

export interface BatchSink {
  record(record: AuditRecord): void;
  /** An event that is no completed write, and was not parsed. */
  passive?(time: number, bytes: number): void;
  /** See `RecordSink.writeLine`. */
  writeLine?(line: Buffer): boolean;
  skip(reason: string): void;
  /** A source of files offers them first, in case the sink has a faster way to read them. */
  takeFiles?(files: readonly LogFile[], onProgress: (share: number) => void): Promise<Remainders | undefined>;
}

/** A finite supply of audit records in any order. It resolves once it has given all of them to the sink. */
export type BatchSource = (sink: BatchSink) => Promise<void>;
