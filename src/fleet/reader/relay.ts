import { randomBytes } from 'node:crypto';
import { entryOf } from '../../base/memo.js';
import { shardKey } from '../../kubernetes/identity.js';
import type { Write } from '../../model/write.js';
import { readSaved, writeCheckpoint } from '../../store/checkpoint.js';
import type { Database } from '../../store/database.js';
import type { Vault } from '../../store/vault.js';
import type { ClockMark } from '../messages.js';
import { Outbox } from './outbox.js';

const PART = 'fleet/reader';

interface Saved {
  sender: string;
  marks: ClockMark[];
}

/** Turns a reader's ordered writes, and the clocks of their clusters, into messages in its outbox. */
export class Relay {
  readonly outbox: Outbox;
  readonly #sender: string;
  readonly #marks: Map<string, ClockMark>;
  readonly #moved = new Set<ClockMark>();

  constructor(
    private readonly db: Database,
    vault: Vault,
  ) {
    const saved = readSaved<Saved>(db, PART, 'relay') ?? { sender: randomBytes(6).toString('base64url'), marks: [] };
    this.outbox = new Outbox(vault);
    this.#sender = saved.sender;
    this.#marks = new Map(saved.marks.map((mark) => [mark.cluster, mark]));
  }

  push(write: Write): void {
    const { cluster } = write.object;
    const mark = entryOf(this.#marks, cluster, () => ({ cluster, until: 0, latest: 0, quiet: false }));
    mark.latest = write.time;
    this.#moved.add(mark);
    this.outbox.add({ type: 'write', sender: this.#sender, write }, shardKey(write.object));
  }

  advance(cluster: string, until: number, quiet: boolean): void {
    const mark = this.#marks.get(cluster);
    if (mark && (mark.until !== until || (quiet && !mark.quiet)))
      this.#moved.add(Object.assign(mark, { until, quiet }));
  }

  rewind(cluster: string, time: number): void {
    const mark = { cluster, until: time, latest: time, quiet: false };
    this.#moved.delete(this.#marks.get(cluster) ?? mark);
    this.#marks.set(cluster, mark);
    this.#moved.add(mark);
    this.outbox.add({ type: 'clock', marks: [{ ...mark, isRewound: true }] });
  }

  /** Call it inside the transaction that saves the cursors. */
  save(): void {
    if (this.#moved.size === 0) return;
    this.outbox.add({ type: 'clock', marks: [...this.#moved] });
    this.#moved.clear();
    this.outbox.save();
    const saved: Saved = { sender: this.#sender, marks: [...this.#marks.values()] };
    writeCheckpoint(this.db, PART, [['relay', JSON.stringify(saved)]]);
  }
}
