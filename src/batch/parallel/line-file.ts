import { readSync } from 'node:fs';
import type { AuditRecord } from '../../ingest/audit/record.js';
import type { DecodedRecord } from '../../ingest/formats/sink.js';
import { unwrap } from '../../ingest/formats/unwrap.js';
import type { Json } from '../../kubernetes/json.js';

/** A file with one event on each line. It stays open, so rotating the log does not disturb a second pass. */
export interface LineFile {
  descriptor: number;
  size: number;
}

/** Fills `buffer`, from `at` on, with what follows `position`, as far as the file reached when it was opened. */
export function readAt(
  { descriptor, size }: LineFile,
  buffer: Buffer,
  position: number,
  length: number,
  at = 0,
): number {
  return readSync(descriptor, buffer, at, Math.max(0, Math.min(length, size - position)), position);
}

/** The record in a parsed line, if it holds exactly one and no other line has a say in what it means. */
export function soleRecord(value: Json | undefined, bytes: number): AuditRecord | undefined {
  const found: (DecodedRecord | undefined)[] = [];
  unwrap(value, { record: (record) => found.push(record), skip: () => found.push(undefined) }, {}, bytes);
  // Which of two namesakes keeps its name depends on the order of reading.
  return found.length === 1 && found[0]?.clusterScope === undefined ? found[0] : undefined;
}
