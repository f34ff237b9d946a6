import { getHeapStatistics } from 'node:v8';
import { compareWrites, type Write } from '../model/write.js';
import { type Block, SpillFile } from './spill-file.js';

// Counted in bytes of audit events, which take about twice that much heap once parsed.
const MEMORY_BYTES = Math.min(48 << 20, getHeapStatistics().heap_size_limit / 12);
const BLOCK_CHARACTERS = 1 << 17;

function* mergeTwo(left: Iterator<Write>, right: Iterable<Write>): Generator<Write> {
  let next = left.next();
  for (const write of right) {
    for (; !next.done && compareWrites(next.value, write) <= 0; next = left.next()) yield next.value;
    yield write;
  }
  for (; !next.done; next = left.next()) yield next.value;
}

function merge(runs: IterableIterator<Write>[]): IterableIterator<Write> {
  if (runs.length <= 1) return runs[0] ?? [].values();
  const middle = runs.length >> 1;
  return mergeTwo(merge(runs.slice(0, middle)), merge(runs.slice(middle)));
}

function* readRun(file: SpillFile, blocks: Block[]): Generator<Write> {
  for (const block of blocks) yield* JSON.parse(file.read(block)) as Write[];
}

/** Sorts any number of writes. What does not fit in memory waits on disk in sorted runs. */
export class WriteSorter {
  readonly #memoryBytes: number;
  readonly #runs: IterableIterator<Write>[] = [];
  #held: Write[] = [];
  #heldBytes = 0;
  #file: SpillFile | undefined;
  /** How many writes were added. */
  size = 0;

  constructor(memoryBytes = MEMORY_BYTES) {
    this.#memoryBytes = memoryBytes;
  }

  add(write: Write): void {
    this.size++;
    this.#held.push(write);
    this.#heldBytes += write.bytes;
    if (this.#heldBytes > this.#memoryBytes) this.#spill();
  }

  /** Call it once, after the last `add`. */
  sorted(): Iterable<Write> {
    return merge([...this.#runs, this.#takeHeld().values()]);
  }

  close(): void {
    this.#file?.close();
  }

  #takeHeld(): Write[] {
    const held = this.#held.sort(compareWrites);
    this.#held = [];
    this.#heldBytes = 0;
    return held;
  }

  #spill(): void {
    this.#file ??= new SpillFile();
    const blocks: Block[] = [];
    let text = '';
    for (const write of this.#takeHeld()) {
      if (text.length > BLOCK_CHARACTERS) {
        blocks.push(this.#file.append(`[${text}]`));
        text = '';
      }
      text += `${text && ','}${JSON.stringify(write)}`;
    }
    blocks.push(this.#file.append(`[${text}]`));
    this.#runs.push(readRun(this.#file, blocks));
  }
}
