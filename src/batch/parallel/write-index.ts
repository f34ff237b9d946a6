import { PARTITIONS } from './partition.js';

const [TIME, FILE, OFFSET, LENGTH, COLUMNS] = [0, 1, 2, 3, 4];
const FIRST_CAPACITY = 1 << 14;

/** The writes that one thread found. All threads share the memory. */
export interface WriteIndex {
  writes: number;
  /** A row for each write, with each partition's rows together. */
  rows: Float64Array;
  /** By partition, its first row. One more entry ends the last. */
  firstRows: Uint32Array;
}

export class WriteIndexer {
  #rows = new Float64Array(FIRST_CAPACITY * COLUMNS);
  #partitions = new Uint16Array(FIRST_CAPACITY);
  #writes = 0;

  add(partition: number, time: number, file: number, offset: number, length: number): void {
    if (this.#writes === this.#partitions.length) this.#grow();
    const at = this.#writes * COLUMNS;
    this.#rows[at + TIME] = time;
    this.#rows[at + FILE] = file;
    this.#rows[at + OFFSET] = offset;
    this.#rows[at + LENGTH] = length;
    this.#partitions[this.#writes++] = partition;
  }

  finish(): WriteIndex {
    const writes = this.#writes;
    const partitions = this.#partitions.subarray(0, writes);
    const firstRows = firstRowsOf(partitions);
    const rows = new Float64Array(new SharedArrayBuffer(writes * COLUMNS * Float64Array.BYTES_PER_ELEMENT));
    const nextRows = firstRows.slice();
    for (let write = 0; write < writes; write++) {
      const row = (nextRows[partitions[write] as number] as number)++;
      for (let column = 0; column < COLUMNS; column++)
        rows[row * COLUMNS + column] = this.#rows[write * COLUMNS + column] as number;
    }
    return { writes, rows, firstRows };
  }

  #grow(): void {
    const [rows, partitions] = [this.#rows, this.#partitions];
    this.#rows = new Float64Array(2 * rows.length);
    this.#rows.set(rows);
    this.#partitions = new Uint16Array(2 * partitions.length);
    this.#partitions.set(partitions);
  }
}

function firstRowsOf(partitions: Uint16Array): Uint32Array {
  const sizes = new Uint32Array(PARTITIONS);
  for (let write = 0; write < partitions.length; write++) (sizes[partitions[write] as number] as number)++;
  const firstRows = new Uint32Array(PARTITIONS + 1);
  for (let i = 0; i < PARTITIONS; i++) firstRows[i + 1] = (firstRows[i] as number) + (sizes[i] as number);
  return firstRows;
}

function rowsOf({ rows, firstRows }: WriteIndex, partition: number): Float64Array {
  return rows.subarray((firstRows[partition] as number) * COLUMNS, (firstRows[partition + 1] as number) * COLUMNS);
}

export function countWrites(indexes: readonly WriteIndex[], partition: number): number {
  let writes = 0;
  for (const { firstRows } of indexes)
    writes += (firstRows[partition + 1] as number) - (firstRows[partition] as number);
  return writes;
}

/** A partition's writes by time, and then as the files have them. */
export class WritesInOrder {
  readonly count: number;
  readonly #rows: Float64Array;
  readonly #starts: number[];

  constructor(indexes: readonly WriteIndex[], partition: number) {
    this.count = countWrites(indexes, partition);
    this.#rows = new Float64Array(this.count * COLUMNS);
    let used = 0;
    for (const index of indexes) {
      const rows = rowsOf(index, partition);
      this.#rows.set(rows, used);
      used += rows.length;
    }
    this.#starts = startsInOrder(this.#rows);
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
    return this.#rows[(this.#starts[write] as number) + column] as number;
  }
}

function startsInOrder(rows: Float64Array): number[] {
  const by = (column: number, a: number, b: number): number =>
    (rows[a + column] as number) - (rows[b + column] as number);
  const starts = Array.from({ length: rows.length / COLUMNS }, (_, row) => row * COLUMNS);
  // The sign is a small integer, which unlike a difference of times needs no memory.
  return starts.sort((a, b) => Math.sign(by(TIME, a, b) || by(FILE, a, b) || by(OFFSET, a, b)) | 0);
}
