import { PARTITIONS } from './partition.js';

const COLUMNS = 4;

/** By partition, a row for each write: its time, file, offset and length. All threads share the memory. */
export type WriteIndex = Float64Array[];

export interface IndexedWrite {
  time: number;
  file: number;
  offset: number;
  length: number;
}

export class WriteIndexer {
  readonly #rows: number[][] = Array.from({ length: PARTITIONS }, () => []);

  add(partition: number, time: number, file: number, offset: number, length: number): void {
    this.#rows[partition]?.push(time, file, offset, length);
  }

  finish(): WriteIndex {
    const size = this.#rows.reduce((sum, rows) => sum + rows.length, 0);
    const shared = new Float64Array(new SharedArrayBuffer(size * Float64Array.BYTES_PER_ELEMENT));
    let used = 0;
    return this.#rows.map((rows) => {
      shared.set(rows, used);
      used += rows.length;
      return shared.subarray(used - rows.length, used);
    });
  }
}

export function countWrites(indexes: readonly WriteIndex[], partition: number): number {
  return indexes.reduce((sum, index) => sum + (index[partition]?.length ?? 0) / COLUMNS, 0);
}

/** A partition's writes by time, and then as the files have them. */
export function* inTimeOrder(indexes: readonly WriteIndex[], partition: number): Generator<IndexedWrite> {
  const rows = new Float64Array(countWrites(indexes, partition) * COLUMNS);
  let used = 0;
  for (const index of indexes) {
    rows.set(index[partition] ?? [], used);
    used += index[partition]?.length ?? 0;
  }
  const cell = (at: number): number => rows[at] as number;
  const order = Array.from({ length: rows.length / COLUMNS }, (_, row) => row * COLUMNS);
  order.sort((a, b) => cell(a) - cell(b) || cell(a + 1) - cell(b + 1) || cell(a + 2) - cell(b + 2));
  for (const at of order) yield { time: cell(at), file: cell(at + 1), offset: cell(at + 2), length: cell(at + 3) };
}
