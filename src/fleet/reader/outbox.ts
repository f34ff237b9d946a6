import { createHash } from 'node:crypto';
import type { Vault } from '../../store/vault.js';
import { MAX_VALUE_BYTES, type Outgoing } from '../broker.js';
import { encodeMessage } from '../framing.js';
import type { ToDetector } from '../messages.js';

const PART = 'fleet/outbox';
/** A namespace in a refused request can be any text, of any length. */
const LONGEST_KEY = 512;

/** Part of the stored format: with another function, a shard's writes would no longer meet its state. */
export function partitionOf(shard: string, partitions: number): number {
  return createHash('sha256').update(shard).digest().readUInt32BE() % partitions;
}

export interface Parcel {
  key: string;
  messages: Outgoing[];
}

/**
 * Messages are saved with the cursors of the events that they came from, and published only afterwards. So a crash can
 * repeat some exactly, but can neither lose one nor put the same events in another order.
 */
export class Outbox {
  /** Not yet saved. Each is a parcel, with a line of key and value for each message. */
  #unsaved: string[] = [];
  #nextKey: number;

  constructor(private readonly vault: Vault) {
    this.#nextKey = Number(vault.lastKey(PART) ?? 0) + 1;
  }

  /** Of saved parcels. */
  get size(): number {
    return this.vault.size(PART);
  }

  /** Without a shard, the message goes to every partition. */
  add(message: ToDetector, shard?: string): void {
    const key = JSON.stringify(shard?.slice(0, LONGEST_KEY) ?? null);
    const lines = encodeMessage(message)
      .map((value) => `${key}\t${value}\n`)
      .join('');
    const last = this.#unsaved.length - 1;
    const fits = last >= 0 && (this.#unsaved[last] as string).length + lines.length < MAX_VALUE_BYTES * 0.9;
    if (fits) this.#unsaved[last] += lines;
    else this.#unsaved.push(lines);
  }

  /** Call it inside the transaction that saves the cursors. */
  save(): void {
    for (const parcel of this.#unsaved.splice(0)) {
      this.vault.write(PART, [[String(this.#nextKey++).padStart(16, '0'), parcel]]);
    }
  }

  oldest(partitions: number): Parcel | undefined {
    const [[key, parcel] = []] = this.vault.read(PART);
    const lines = parcel?.split('\n').slice(0, -1) ?? [];
    return key === undefined ? key : { key, messages: lines.flatMap((line) => address(line, partitions)) };
  }

  remove({ key }: Parcel): void {
    this.vault.write(PART, [[key, null]]);
  }
}

function address(line: string, partitions: number): Outgoing[] {
  const [quotedKey, value] = line.split('\t') as [string, string];
  const key: string | null = JSON.parse(quotedKey);
  if (key !== null) return [{ partition: partitionOf(key, partitions), key, value }];
  return Array.from({ length: partitions }, (_, partition) => ({ partition, key, value }));
}
