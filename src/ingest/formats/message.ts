import { LogDecoder } from './decoder.js';
import { gunzipMessage } from './gzip.js';
import type { Origin, RecordSink } from './sink.js';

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
