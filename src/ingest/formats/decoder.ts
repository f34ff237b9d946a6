import { CsvLog, findCsvHeader } from './csv-log.js';
import type { DateOrder } from './dates.js';
import { gunzipMessage } from './gzip.js';
import { JsonLog } from './json-log.js';
import { LineSplitter } from './lines.js';
import type { Origin, RecordSink } from './sink.js';
import { isYamlLog, YamlLog } from './yaml-log.js';

/** The syntax is chosen from this much of the input. */
export const HEAD_BYTES = 1 << 16;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export interface DecodeOptions {
  origin?: Origin;
  /** For dates such as 1/2/2026, when nothing else in the file settles their order. */
  dateOrder?: DateOrder;
}

/** Turns the bytes of one log, in any supported form and in chunks of any size, into records. All of it is synchronous. */
export class LogDecoder {
  #head: Buffer[] = [];
  #headBytes = 0;
  #lines: LineSplitter | undefined;

  constructor(
    private readonly sink: RecordSink,
    private readonly options: DecodeOptions = {},
  ) {}

  /** The decoder may keep `chunk`, so do not reuse its memory. */
  write(chunk: Buffer): void {
    if (this.#lines) {
      this.#lines.write(chunk);
      return;
    }
    this.#head.push(chunk);
    this.#headBytes += chunk.length;
    if (this.#headBytes >= HEAD_BYTES + BYTE_ORDER_MARK.length) this.#start();
  }

  end(): void {
    (this.#lines ?? this.#start()).end();
  }

  #start(): LineSplitter {
    const chunks = this.#head.splice(0);
    // Most live messages are one short chunk, and copying it would cost as much as reading it.
    const marked = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const bytes = BYTE_ORDER_MARK.every((byte, i) => marked[i] === byte) ? marked.subarray(3) : marked;
    this.#lines = this.#splitterFor(bytes.subarray(0, HEAD_BYTES));
    this.#lines.write(bytes);
    return this.#lines;
  }

  #splitterFor(head: Buffer): LineSplitter {
    const { origin = {}, dateOrder } = this.options;
    const lineEnd = head.includes(0x0a) || !head.includes(0x0d) ? 0x0a : 0x0d;
    const text = head[0] === 0x7b ? '' : head.toString();
    const header = text && findCsvHeader(text.split(String.fromCharCode(lineEnd)));
    if (header) return new LineSplitter(new CsvLog(this.sink, origin, header, dateOrder), lineEnd);
    return new LineSplitter(isYamlLog(text) ? new YamlLog(this.sink, origin) : new JsonLog(this.sink, origin), lineEnd);
  }
}

const MAX_UNPACKED_BYTES = 128 << 20;

/**
 * Decodes one whole message: a Kafka or CloudWatch message, a line of a file, or a webhook's body. It never throws
 * on bad input. `origin` is what the transport knows; an envelope inside the message overrides it.
 */
export function decodeMessage(bytes: Buffer, sink: RecordSink, origin: Origin = {}): void {
  const decoder = new LogDecoder(sink, { origin });
  decoder.write(gunzipMessage(bytes, MAX_UNPACKED_BYTES, sink));
  decoder.end();
}
