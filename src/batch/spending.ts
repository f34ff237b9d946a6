import { Heaviest, type Weighed } from '../base/heaviest.js';
import { sum } from '../base/numbers.js';
import { RequestFields } from '../ingest/audit/request.js';
import type { Frame } from '../ingest/formats/sink.js';
import { resourceName } from '../kubernetes/identity.js';
import { type JsonObject, membersOf, parseJson } from '../kubernetes/json.js';
import type { Spender, Spending } from '../model/bill-parts.js';

const FIELDS = new RequestFields(['user', 'verb', 'group', 'resource']);
const MOST_KEYS = 50_000;
const READ = /^(get|list|watch|head|options)$/;

interface Row extends Weighed {
  text: string;
}

/** Adds up the bytes of all events by user, verb and resource, for the bill. */
export class SpendingMeter {
  readonly fields = FIELDS.mask;
  #forgottenReads = 0;
  readonly #keys = new Heaviest<Row>(
    MOST_KEYS,
    (text) => ({ text, bytes: 0, missed: 0 }),
    ({ text, bytes }) => {
      if (READ.test(FIELDS.parse(text).verb)) this.#forgottenReads += bytes;
    },
  );

  addFrame(frame: Frame): void {
    const { buffer, start, bytes } = frame;
    const text = frame.request(FIELDS.mask);
    if (text === undefined) this.addEvent(membersOf(parseJson(buffer.toString('utf8', start, start + bytes))), bytes);
    else this.add(text, bytes);
  }

  addEvent(event: JsonObject, bytes: number): void {
    this.add(FIELDS.textOf(event), bytes);
  }

  /** `text` has the values of its `fields`. */
  add(text: string, bytes: number): void {
    this.#keys.add(text, bytes);
  }

  get spending(): Spending {
    const [reads, writes]: [Spender[], Spender[]] = [[], []];
    for (const { text, bytes, missed } of this.#keys.rows.values()) {
      const request = FIELDS.parse(text);
      const { user, verb } = request;
      const spender = { user, verb, resource: resourceName(request), logBytes: bytes, isEstimate: missed > 0 };
      (READ.test(verb) ? reads : writes).push(spender);
    }
    return { readBytes: this.#forgottenReads + sum(reads, ({ logBytes }) => logBytes), reads, writes };
  }
}
