import type { Batch, PartitionRange } from '../../kafka/client.js';
import type { Feed, Lane } from '../live.js';

/** One partition's lane and its offset in the cursor. */
export class Partition {
  readonly lane: Lane;
  readonly #key: string;
  /** The end that the broker reported at a moment. Reaching it means having caught up with that moment. */
  #goal?: { offset: number; at: number };

  constructor(
    topic: string,
    private readonly id: number,
    private readonly feed: Feed,
  ) {
    this.#key = `${topic}/${id}`;
    this.lane = feed.lane(this.#key);
  }

  get hasCursor(): boolean {
    return this.feed.cursor.get(this.#key) !== undefined;
  }

  /** Of the next message. A partition that was added to the topic later is read from its start. */
  get offset(): number {
    return this.feed.cursor.get<number>(this.#key) ?? 0;
  }

  set offset(offset: number) {
    this.feed.cursor.set(this.#key, offset);
  }

  take({ messages, nextOffset }: Batch): void {
    const from = this.offset;
    for (const { offset, value } of messages) if (value && offset >= from) this.lane.deliver(value);
    this.offset = Math.max(from, nextOffset);
    this.#checkGoal();
  }

  /** Moves a cursor that lies outside the partition to its start. */
  fitInto({ low, high }: PartitionRange): void {
    const fields = { partition: this.id, offset: this.offset, low, high };
    if (this.offset < low) {
      this.feed.skip('expired', low - this.offset);
      this.feed.log.warn(fields, 'the broker deleted messages before they were read');
    } else if (this.offset > high) {
      const complaint = 'the partition ends before the cursor, so it was recreated; reading it from its start';
      this.feed.log.warn(fields, complaint);
    } else return;
    this.offset = low;
  }

  aimAt(offset: number, at: number): void {
    this.#goal ??= { offset, at };
    this.#checkGoal();
  }

  #checkGoal(): void {
    if (!this.#goal || this.offset < this.#goal.offset) return;
    this.lane.caughtUp(this.#goal.at);
    this.#goal = undefined;
  }
}
