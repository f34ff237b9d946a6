import type { Write } from '../../audit/write.js';
import { parseJson } from '../../kubernetes/json.js';
import { Intake, type IntakeCounts, type IntakeOptions } from '../intake.js';
import { WriteReader } from '../write-reader.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import type { WritesInOrder } from './write-index.js';

const WINDOW_BYTES = 128 << 10;
// A call to the system costs about as much as copying this many bytes that are not wanted.
const WIDEST_GAP = 8 << 10;

/** Makes writes of the lines that the first pass noted. Lines that lie close together are fetched at once. */
export class ReadBack {
  readonly #files: readonly LineFile[];
  readonly #intake: Intake;
  readonly #reader: WriteReader;
  readonly #window = Buffer.allocUnsafeSlow(WINDOW_BYTES);
  #windowFile = -1;
  #windowStart = 0;
  #windowEnd = 0;

  constructor(files: readonly LineFile[], options: IntakeOptions) {
    this.#files = files;
    this.#intake = new Intake(options);
    this.#reader = new WriteReader(this.#intake.cluster, options.hashKey);
  }

  get counts(): IntakeCounts {
    return this.#intake.counts;
  }

  /** Undefined if the line holds no write after all. */
  read(writes: WritesInOrder, i: number): Write | undefined {
    const length = this.#fetch(writes, i);
    const write = this.#reader.read(length);
    if (write) return this.#intake.count(true, write.time, length) ? write : undefined;
    const record = soleRecord(parseJson(this.#reader.input.toString('utf8', 0, length)), length);
    return record && this.#intake.accept(record);
  }

  /** Puts the line into the reader's input, and returns its length, which is less if the file has shrunk. */
  #fetch(writes: WritesInOrder, i: number): number {
    const { input } = this.#reader;
    const file = writes.file(i);
    const offset = writes.offset(i);
    const length = writes.length(i);
    if (file !== this.#windowFile || offset < this.#windowStart || offset + length > this.#windowEnd) {
      const source = this.#files[file] as LineFile;
      const end = endOfNeighbours(writes, i);
      if (end === offset + length) return readAt(source, input, offset, length);
      this.#windowFile = file;
      this.#windowStart = offset;
      this.#windowEnd = offset + readAt(source, this.#window, offset, end - offset);
    }
    const start = offset - this.#windowStart;
    return this.#window.copy(input, 0, start, Math.min(offset + length, this.#windowEnd) - this.#windowStart);
  }
}

/** Where the run of lines ends that follow write `first` closely, both in time and in its file. */
function endOfNeighbours(writes: WritesInOrder, first: number): number {
  const limit = writes.offset(first) + WINDOW_BYTES;
  let end = writes.offset(first) + writes.length(first);
  for (let i = first + 1; i < writes.count && writes.file(i) === writes.file(first); i++) {
    const gap = writes.offset(i) - end;
    if (gap < 0 || gap > WIDEST_GAP || writes.offset(i) + writes.length(i) > limit) break;
    end = writes.offset(i) + writes.length(i);
  }
  return end;
}
