import { createHash } from 'node:crypto';
import { type Incoming, MAX_VALUE_BYTES, type Outgoing } from '../broker.js';
import { slices } from '../framing.js';

/** Engine keys hold object names, which a refused request can make any length. */
function digest(key: string): string {
  return createHash('sha256').update(key).digest('base64url').slice(0, 22);
}

/**
 * A partition's state in the compacted topic. An entry is the JSON `[key, value]`, cut into pieces that fit a message,
 * under the keys `DIGEST/0`, `DIGEST/1` and so on.
 */
export class SavedState {
  /** How many pieces each entry has in the topic, where that is more than one. */
  readonly #pieceCounts = new Map<string, number>();
  readonly #loaded = new Map<string, Buffer>();

  constructor(private readonly partition: number) {}

  load(messages: Incoming[]): void {
    for (const { key, value } of messages) {
      // A copy, so that a page is not kept alive by its one surviving piece.
      if (value) this.#loaded.set(String(key), Buffer.from(value));
      else this.#loaded.delete(String(key));
    }
  }

  /** The entries, once the whole partition has been loaded. A record under any other key is not ours. */
  takeEntries(): Map<string, string> {
    const entries = new Map<string, string>();
    for (const first of this.#loaded.keys()) {
      const name = /^([\w-]{22})\/0$/.exec(first)?.[1];
      if (!name) continue;
      const pieces: Buffer[] = [];
      for (let piece = this.#loaded.get(first); piece; piece = this.#loaded.get(`${name}/${pieces.length}`))
        pieces.push(piece);
      if (pieces.length > 1) this.#pieceCounts.set(name, pieces.length);
      entries.set(...(JSON.parse(Buffer.concat(pieces).toString()) as [string, string]));
    }
    this.#loaded.clear();
    return entries;
  }

  /** The records that store these changes; null removes a key. */
  records(changes: Iterable<[string, string | null]>): Outgoing[] {
    const records: Outgoing[] = [];
    for (const [key, text] of changes) {
      const name = digest(key);
      const bytes = Buffer.from(text === null ? '' : JSON.stringify([key, text]));
      const pieces = slices(bytes.length, MAX_VALUE_BYTES).map(([from, to]) => bytes.subarray(from, to));
      for (let i = 0; i < Math.max(pieces.length, this.#pieceCounts.get(name) ?? 1); i++) {
        records.push({ partition: this.partition, key: `${name}/${i}`, value: pieces[i] ?? null });
      }
      if (pieces.length > 1) this.#pieceCounts.set(name, pieces.length);
      else this.#pieceCounts.delete(name);
    }
    return records;
  }
}
