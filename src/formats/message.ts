import { isObject, type Json, objectsAt, parseJson } from '../kubernetes/json.js';
import type { Origin, RecordSink } from './sink.js';

/**
 * Decodes one whole message: a Kafka or CloudWatch message, a line of a file, or a webhook's body. It never throws
 * on bad input. `origin` is what the transport knows; an envelope inside the message overrides it.
 */
export function decodeMessage(bytes: Buffer, sink: RecordSink, origin: Origin = {}): void {
  const text = bytes.toString().trim();
  if (text === '') return;
  const value = parseJson(text);
  const emit = (event: Json, size: number): void => {
    if (isObject(event) && typeof event.auditID === 'string') sink.record({ event, bytes: size, ...origin });
    else sink.skip('not-audit-event');
  };
  if (value === undefined) sink.skip('malformed');
  else if (isObject(value) && value.kind === 'EventList')
    for (const item of objectsAt(value, 'items')) emit(item, Buffer.byteLength(JSON.stringify(item)));
  else emit(value, Buffer.byteLength(text));
}
