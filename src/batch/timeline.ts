import type { Secrecy } from '../ingest/audit/redact.js';
import type { IntakeCounts, IntakeOptions } from '../ingest/intake.js';
import type { Write } from '../model/write.js';
import type { BatchSource } from '../sources/batch.js';
import { BatchReader } from './batch-reader.js';
import { type Census, notePulse } from './census.js';
import { Fetcher } from './fetcher.js';
import { type Damage, WriteIndex, type WriteTable } from './write-index.js';

export interface TimelineOptions extends IntakeOptions {
  /** A first look, which costs parsing every write twice. It is over before the first is consumed. */
  survey?: {
    see(write: Write): void;
    end(census: Census): void;
  };
}

/** Gives `consume` the writes of `rows` in `compareWrites` order, on this thread. */
export function readBack(
  table: WriteTable,
  rows: readonly number[],
  secrecy: Secrecy,
  consume: (write: Write) => void,
): Damage[] {
  const reader = new BatchReader(table.clusters, secrecy);
  for (const batch of new Fetcher(table).batches(rows)) for (const write of reader.read(batch)) consume(write);
  return reader.damage;
}

/** Reads a source to its end, then gives `consume` every write in `compareWrites` order, repeats included. */
export async function readTimeline(
  source: BatchSource,
  options: TimelineOptions,
  consume: (write: Write) => void,
): Promise<IntakeCounts> {
  const index = new WriteIndex(options);
  try {
    await source(index.sink);
    const { survey } = options;
    if (survey) {
      readBack(index.table, index.rows, options, (write) => {
        notePulse(index.census, write);
        survey.see(write);
      });
      survey.end(index.census);
    }
    index.settle(readBack(index.table, index.rows, options, consume));
    return index.intake.counts;
  } finally {
    index.close();
  }
}
