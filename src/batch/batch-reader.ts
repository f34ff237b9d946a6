import type { Secrecy } from '../ingest/audit/redact.js';
import { WriteReader } from '../ingest/write-reader.js';
import { compareWrites, type Write } from '../model/write.js';
import type { Damage } from './write-index.js';
import { COLUMNS, Column, cell } from './write-table.js';

/** Some rows of a table, with all that another thread needs to make their writes. */
export interface Batch {
  /** Their offsets are in `input`. */
  cells: Float64Array;
  input: Uint8Array;
  plan: Int32Array;
  /** Of the rows that were asked for together. */
  isLast: boolean;
}

/** Makes writes of the batches of one `Fetcher`. */
export class BatchReader {
  readonly damage: Damage[] = [];
  readonly #reader: WriteReader;
  #heldBack: Write[] = [];

  /** `clusters` is by shard. */
  constructor(
    private readonly clusters: readonly string[],
    secrecy: Secrecy,
  ) {
    this.#reader = new WriteReader(secrecy);
  }

  /** In `compareWrites` order, repeats included. The latest come with the next batch, which may have more of that time. */
  read({ cells, input, plan, isLast }: Batch): Write[] {
    this.#reader.follow(plan, Buffer.from(input.buffer, input.byteOffset, input.length));
    const writes = this.#heldBack;
    for (let row = 0; row < cells.length; row += COLUMNS) {
      const write = this.#read(cells, row);
      if (write) writes.push(write);
    }
    const latest = isLast ? Number.NaN : writes.at(-1)?.time;
    if (writes[0]?.time === latest) return [];
    this.#heldBack = writes.splice(writes.findLastIndex(({ time }) => time !== latest) + 1);
    // They are in order of time already, so this costs little.
    return writes.sort(compareWrites);
  }

  #read(cells: Float64Array, row: number): Write | undefined {
    const bytes = cell(cells, row, Column.Bytes) | 0;
    const write = this.#reader.read(cell(cells, row, Column.Offset) | 0, cell(cells, row, Column.Length) | 0, {
      cluster: this.clusters[cell(cells, row, Column.Shard)] as string,
      time: cell(cells, row, Column.Time),
      bytes,
      isWrapped: cell(cells, row, Column.Wrapped) === 1,
    });
    if (typeof write !== 'string') return write;
    this.damage.push({
      reason: write,
      input: cell(cells, row, Column.Input),
      line: cell(cells, row, Column.Line),
      bytes,
    });
    return undefined;
  }
}
