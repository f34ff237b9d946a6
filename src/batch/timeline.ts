import { Intake, type IntakeCounts, type IntakeOptions } from '../ingest/intake.js';
import { WriteReader } from '../ingest/write-reader.js';
import type { Write } from '../model/write.js';
import type { BatchSource } from '../sources/batch.js';
import { type Census, countWrite, emptyCensus } from './census.js';
import { WriteSorter } from './write-sorter.js';

export interface TimelineOptions extends IntakeOptions {
  /** Leaves writes out before they are sorted, which saves memory and disk. */
  keep?: (write: Write) => boolean;
  /** Told once, after reading, how many writes there are to consume. */
  onRead?: (writes: number, census: Census) => void;
  /** Told now and then, after reading, how many of the writes have been consumed. */
  onProgress?: (consumed: number, total: number) => void;
}

/** Reads a source to its end, then gives `consume` every write in `compareWrites` order, repeats included. */
export async function readTimeline(
  source: BatchSource,
  options: TimelineOptions,
  consume: (write: Write) => void,
): Promise<IntakeCounts> {
  const intake = new Intake(options);
  const sorter = new WriteSorter();
  const reader = WriteReader.open(intake.cluster, options);
  const census = emptyCensus();
  const add = (write: Write | undefined): void => {
    if (write) countWrite(census, write);
    if (write && (options.keep?.(write) ?? true)) sorter.add(write);
  };
  try {
    await source({
      record: (record) => add(intake.accept(record)),
      writeLine(line): boolean {
        const write = reader?.read(0, line.copy(reader.input));
        if (write && intake.count(true, write.time, write.bytes)) add(write);
        return write !== undefined;
      },
      passive: (time, bytes) => intake.count(false, time, bytes),
      skip: (reason) => intake.skip(reason),
    });
    options.onRead?.(sorter.size, census);
    let consumed = 0;
    for (const write of sorter.sorted()) {
      consume(write);
      if (++consumed % 4096 === 0) options.onProgress?.(consumed, sorter.size);
    }
  } finally {
    sorter.close();
  }
  return intake.counts;
}
