import { parse } from 'yaml';
import type { Json } from '../kubernetes/json.js';
import type { LineReader } from './lines.js';
import { atLine, type Origin, type RecordSink } from './sink.js';
import { TextBuffer } from './text-buffer.js';
import { unwrap } from './unwrap.js';

const EVENT_KEY = /^[ -]*(auditID|insertId|protoPayload):\s/m;

export function isYamlLog(head: string): boolean {
  return EVENT_KEY.test(head);
}

function parseYaml(text: string): Json | undefined {
  try {
    // Warnings would quote the text; the search for repeated keys takes quadratic time.
    return parse(text, { logLevel: 'error', prettyErrors: false, uniqueKeys: false, resolveKnownTags: false });
  } catch {
    return undefined;
  }
}

/** Reads YAML one document at a time, as `gcloud logging read` prints it, or one item of a top-level list. */
export class YamlLog implements LineReader {
  readonly #sink: RecordSink;
  readonly #origin: Origin;
  #document: TextBuffer | undefined;
  #isList = false;
  #lastLine = 0;

  constructor(sink: RecordSink, origin: Origin) {
    this.#sink = sink;
    this.#origin = origin;
  }

  line(bytes: Buffer, number: number, ended: boolean): void {
    const start = number === this.#lastLine ? '' : bytes.toString('latin1', 0, 4);
    this.#lastLine = number;
    const isSeparator = /^---(\s|$)/.test(start);
    const isItem = /^-(\s|$)/.test(start);
    if (isSeparator || (isItem && this.#isList)) this.end();
    if (isSeparator || (!this.#document && ended && /^\s*(#|$)/.test(bytes.toString()))) return;
    if (!this.#document) this.#isList = isItem;
    this.#document ??= new TextBuffer(number);
    this.#document.add(bytes, ended);
  }

  end(): void {
    if (!this.#document) return;
    const sink = atLine(this.#sink, this.#document.firstLine);
    const text = this.#document.text();
    this.#document = undefined;
    const value = text === undefined ? null : parseYaml(text);
    if (text === undefined) sink.skip('too-large');
    else if (value !== null) unwrap(value, sink, this.#origin);
  }
}
