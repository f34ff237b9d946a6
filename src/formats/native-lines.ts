import { readMicroTime } from '../audit/timestamp.js';

// An event exactly as the API server spells it: compact JSON with its members in the order of the Go type.
const TEXT = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const TEXTS = String.raw`\[${TEXT}(?:,${TEXT})*\]`;
const mapOf = (value: string): string => String.raw`\{${TEXT}:${value}(?:,${TEXT}:${value})*\}`;
const USER = String.raw`\{"username":${TEXT}(?:,"uid":${TEXT})?(?:,"groups":${TEXTS})?(?:,"extra":${mapOf(TEXTS)})?\}`;
const CLIENT = `"user":${USER}(?:,"impersonatedUser":${USER})?(?:,"sourceIPs":${TEXTS})?(?:,"userAgent":${TEXT})?`;

const OPENING = '{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"';
const START = String.raw`${OPENING.replace(/[{.]/g, '\\$&')}\w+","auditID":${TEXT},"stage":`;
const PASSIVE_HEAD = new RegExp(
  `${START}(?:"ResponseComplete","requestURI":${TEXT},"verb":"(?:get|list|watch)"|"RequestReceived"|"ResponseStarted")`,
  'y',
);
const WRITE_HEAD = new RegExp(
  `${START}"ResponseComplete","requestURI":${TEXT},"verb":"(?:create|update|patch|delete|deletecollection)",${CLIENT}` +
    String.raw`,"objectRef":\{"resource":"([\w.-]+)"(?:,"namespace":"([\w.-]+)"|(?!,"namespace"))`,
  'y',
);
const TAIL = new RegExp(
  String.raw`${TEXT},"stageTimestamp":${TEXT}(?:,"annotations":${mapOf(TEXT)})?\}\r?(?:\n|$)`,
  'y',
);

// A search is fastest when it starts with a letter that is rare in a log, as capitals are.
const RECEIVED = 'ReceivedTimestamp":';
const OPENING_FROM = OPENING.indexOf('Event');
const OPENING_REST = OPENING.slice(OPENING_FROM, OPENING.indexOf('.'));

/**
 * Tells, without parsing, the little that counting and sorting need from a line in the API server's own spelling.
 * It checks how the line starts and ends, and that no other event starts inside it, but not what lies between.
 */
export class NativeLines {
  /** Of the line last recognised. `end` leaves out a carriage return, and a passive event has no object. */
  time = 0;
  end = 0;
  resource = '';
  namespace = '';
  readonly #text: string;
  #nextOpening = -1;

  /** `text` is whole lines. Ask about them in order. */
  constructor(text: string) {
    this.#text = text;
  }

  /** `passive` is any event but a completed write. Undefined says nothing about the line, which must be parsed. */
  recognise(start: number, lineFeed: number): 'passive' | 'write' | undefined {
    if (this.isPassive(start, lineFeed)) return 'passive';
    WRITE_HEAD.lastIndex = start;
    const head = WRITE_HEAD.exec(this.#text);
    if (!head) return undefined;
    this.resource = head[1] ?? '';
    this.namespace = head[2] ?? '';
    return this.#readTail(WRITE_HEAD.lastIndex) && this.#isAlone(WRITE_HEAD.lastIndex) ? 'write' : undefined;
  }

  isPassive(start: number, lineFeed: number): boolean {
    const text = this.#text;
    this.end = text[lineFeed - 1] === '\r' ? lineFeed - 1 : lineFeed;
    PASSIVE_HEAD.lastIndex = start;
    if (text[this.end - 1] !== '}' || !PASSIVE_HEAD.test(text)) return false;
    const from = PASSIVE_HEAD.lastIndex;
    const mayHaveBodies = text[start + OPENING.length + 'Request'.length] === 'R';
    return (mayHaveBodies ? this.#readTail(from) : this.#readTime(text.indexOf(RECEIVED, from))) && this.#isAlone(from);
  }

  /** The event's own timestamps follow its bodies, which may have members of the same name. */
  #readTail(from: number): boolean {
    const found = this.#text.slice(from, this.end).lastIndexOf(RECEIVED);
    TAIL.lastIndex = from + found + RECEIVED.length;
    return found >= 0 && TAIL.test(this.#text) && this.#readTime(from + found);
  }

  #readTime(found: number): boolean {
    if (found < 0 || found > this.end) return false;
    this.time = readMicroTime(this.#text, found + RECEIVED.length + 1);
    return this.time > 0;
  }

  /** A crash can leave the start of one event and the whole of the next on one line. */
  #isAlone(from: number): boolean {
    if (this.#nextOpening < from) this.#nextOpening = this.#text.indexOf(OPENING_REST, from) >>> 0;
    return this.#nextOpening > this.end;
  }
}

/** The time of the event in `line`, if it is recognised as no completed write. */
export function timeOfPassiveEvent(line: string): number | undefined {
  const native = new NativeLines(line);
  return native.isPassive(0, line.length) ? native.time : undefined;
}
