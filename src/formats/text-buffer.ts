import { MAX_EVENT_BYTES } from './limits.js';

/** Gathers the lines of one CSV row or YAML document. Past the size limit it only counts. */
export class TextBuffer {
  readonly firstLine: number;
  #parts: Buffer[] = [];
  #bytes = 0;

  constructor(firstLine: number) {
    this.firstLine = firstLine;
  }

  add(bytes: Buffer, endsLine: boolean): void {
    this.#bytes += bytes.length + 1;
    if (this.#bytes > MAX_EVENT_BYTES) this.#parts = [];
    else this.#parts.push(bytes, ...(endsLine ? [LINE_FEED] : []));
  }

  /** Undefined when it is too large. */
  text(): string | undefined {
    return this.#bytes > MAX_EVENT_BYTES ? undefined : Buffer.concat(this.#parts).toString();
  }
}

const LINE_FEED = Buffer.from('\n');
