import { PARTITIONS } from './partition.js';

const [TIME, FILE, OFFSET, LENGTH, COLUMNS] = [0, 1, 2, 3, 4];

/** By partition, a row for each write: its time, file, offset and length. All threads share the memory. */
export type WriteIndex = Float64Array[];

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
export class WritesInOrder {
  readonly count: number;
  readonly #rows: Float64Array;
  readonly #order: number[] = [];

  constructor(indexes: readonly WriteIndex[], partition: number) {
    this.count = countWrites(indexes, partition);
    const rows = new Float64Array(this.count * COLUMNS);
    let used = 0;
    for (const index of indexes) {
      rows.set(index[partition] ?? [], used);
      used += index[partition]?.length ?? 0;
    }
    for (let at = 0; at < rows.length; at += COLUMNS) this.#order.push(at);
    const by = (column: number, a: number, b: number): number =>
      (rows[a + column] as number) - (rows[b + column] as number);
    // The sign is a small integer, which unlike a difference of times needs no memory.
    this.#order.sort((a, b) => Math.sign(by(TIME, a, b) || by(FILE, a, b) || by(OFFSET, a, b)) | 0);
    this.#rows = rows;
  }

  time(write: number): number {
    return this.#cell(write, TIME);
  }

  file(write: number): number {
    return this.#cell(write, FILE) | 0;
  }

  offset(write: number): number {
    return this.#cell(write, OFFSET);
  }

  length(write: number): number {
    return this.#cell(write, LENGTH) | 0;
  }

  #cell(write: number, column: number): number {
    return this.#rows[(this.#order[write] as number) + column] as number;
  }
}
