import { createHash } from 'node:crypto';
import * as z from 'zod';
import { UsageError } from '../base/errors.js';
import { membersOf, parseJson } from '../kubernetes/json.js';
import { MAX_VALUE_BYTES, type Page } from './broker.js';
import { MESSAGE_VERSION, type ToCollector, type ToDetector } from './messages.js';

/** Of base64, which needs no escaping and can be cut anywhere. */
const PART_LENGTH = MAX_VALUE_BYTES - 1024;
const MAX_PARTS = 1000;
/** A sender that fails between parts sends them all again, so parts this many offsets old are leftovers. */
const PARTS_EXPIRE_AFTER = 100_000;

const Part = z.object({
  type: z.literal('part'),
  id: z.string(),
  index: z.int().nonnegative(),
  count: z.int().max(MAX_PARTS),
  data: z.string(),
});
type Part = z.infer<typeof Part>;

export function slices(length: number, size: number): [from: number, to: number][] {
  return Array.from({ length: Math.ceil(length / size) }, (_, i) => [i * size, (i + 1) * size]);
}

/** One value, or several if the message is too large for a broker: an object alone may have 1.5 MB. */
export function encodeMessage(message: ToDetector | ToCollector | Part): string[] {
  const text = JSON.stringify({ kubeflap: MESSAGE_VERSION, ...message });
  if (Buffer.byteLength(text) <= MAX_VALUE_BYTES) return [text];
  const id = createHash('sha256').update(text).digest('base64url');
  const data = Buffer.from(text).toString('base64');
  return slices(data.length, PART_LENGTH).flatMap(([from, to], index, { length: count }) =>
    encodeMessage({ type: 'part', id, index, count, data: data.slice(from, to) }),
  );
}

/** A consumer's place in one partition. Plain data, to be saved together with the effects of what was read. */
export interface Place {
  offset: number;
  skipped: Record<string, number>;
  unfinished: { id: string; since: number; parts: Record<number, string> }[];
}

/** Turns one partition's pages into messages, and counts what it cannot use. */
export class Inbox<Message> {
  constructor(
    private readonly schema: z.ZodType<Message>,
    readonly place: Place = { offset: 0, skipped: {}, unfinished: [] },
  ) {}

  /** Throws a `UsageError` at a message of a newer release, which must not be lost by skipping it. */
  take({ from, messages, next }: Page, consume: (message: Message) => void): void {
    const { place } = this;
    if (from > place.offset) this.skip('expired', from - place.offset);
    for (const { offset, value } of messages) {
      const message = this.#decode(value, offset);
      if (message) consume(message);
      place.offset = offset + 1;
    }
    place.offset = next;
    place.unfinished = place.unfinished.filter(({ since }) => next - since < PARTS_EXPIRE_AFTER);
  }

  skip(reason: string, count = 1): undefined {
    this.place.skipped[reason] = (this.place.skipped[reason] ?? 0) + count;
  }

  #decode(value: Buffer | null, offset: number): Message | undefined {
    const json = membersOf(parseJson(String(value)));
    if (typeof json.kubeflap === 'number' && json.kubeflap > MESSAGE_VERSION) {
      throw new UsageError("the fleet's topics hold messages from a newer kubeflap; upgrade this one");
    }
    if (json.kubeflap !== MESSAGE_VERSION) return this.skip('malformed');
    if (json.type !== 'part') return this.schema.safeParse(json).data ?? this.skip('malformed');
    const part = Part.safeParse(json).data;
    if (!part || part.index >= part.count) return this.skip('malformed');
    const whole = this.#assemble(part, offset);
    return whole && this.#decode(whole, offset);
  }

  #assemble({ id, index, count, data }: Part, offset: number): Buffer | undefined {
    const { unfinished } = this.place;
    let entry = unfinished.find((other) => other.id === id);
    if (!entry) {
      entry = { id, since: offset, parts: {} };
      unfinished.push(entry);
    }
    entry.parts[index] = data;
    const parts = Object.values(entry.parts);
    if (parts.length < count) return undefined;
    unfinished.splice(unfinished.indexOf(entry), 1);
    return Buffer.from(parts.join(''), 'base64');
  }
}
