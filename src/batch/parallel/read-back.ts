import type { Intake } from '../../ingest/intake.js';
import type { WriteReader } from '../../ingest/write-reader.js';
import { parseJson } from '../../kubernetes/json.js';
import type { Write } from '../../model/write.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import type { WritesInOrder } from './write-index.js';

const BATCH_BYTES = 1 << 20;
// A call to the system costs about as much as copying this many bytes that are not wanted.
const WIDEST_GAP = 8 << 10;

/**
 * Makes writes of the lines that the first pass noted. It works in batches, because the processor runs each stage
 * faster when it need not switch between them for every line.
 */
export class ReadBack {
  constructor(
    private readonly files: readonly LineFile[],
    private readonly intake: Intake,
    private readonly reader: WriteReader,
  ) {}

  /** One or more writes, from `first` on. Undefined stands for a line that holds none after all. */
  batch(writes: WritesInOrder, first: number): (Write | undefined)[] {
    const starts = this.#fetch(writes, first);
    if (!starts) return [undefined];
    const batch: (Write | undefined)[] = [];
    for (const start of starts) batch.push(this.#read(start, writes.length(first + batch.length)));
    return batch;
  }

  #read(start: number, length: number): Write | undefined {
    const write = this.reader.read(start, length);
    if (write) return this.intake.count(true, write.time, length) ? write : undefined;
    const record = soleRecord(parseJson(this.reader.input.toString('utf8', start, start + length)), length);
    return record && this.intake.accept(record);
  }

  /** Returns where it has put each line, or undefined if a file has shrunk. Close neighbours are read at once. */
  #fetch(writes: WritesInOrder, first: number): number[] | undefined {
    const starts: number[] = [];
    for (let next = first, used = 0; next < writes.count && used < BATCH_BYTES; ) {
      const file = writes.file(next);
      const offset = writes.offset(next);
      let length = 0;
      do {
        starts.push(used + (writes.offset(next) - offset));
        length = writes.offset(next) + writes.length(next) - offset;
      } while (++next < writes.count && used + length < BATCH_BYTES && isNear(writes, next, file, offset + length));
      if (readAt(this.files[file] as LineFile, this.reader.input, offset, length, used) < length) return undefined;
      used += length + 1;
    }
    return starts;
  }
}

function isNear(writes: WritesInOrder, write: number, file: number, position: number): boolean {
  const gap = writes.offset(write) - position;
  return writes.file(write) === file && gap >= 0 && gap <= WIDEST_GAP;
}
