import { constants, gunzipSync } from 'node:zlib';
import { MAX_GZIP_LAYERS } from './limits.js';
import type { RecordSink } from './sink.js';

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** Removes any gzip from a message. A cut one yields what it holds; other faults are counted and yield nothing. */
export function gunzipMessage(message: Buffer, maxBytes: number, sink: RecordSink): Buffer {
  let bytes = message;
  try {
    for (let layer = 0; layer < MAX_GZIP_LAYERS && isGzip(bytes); layer++)
      bytes = gunzipSync(bytes, { maxOutputLength: maxBytes, finishFlush: constants.Z_SYNC_FLUSH });
    if (bytes.length === 0 && message.length > 0) sink.skip('malformed');
    return bytes;
  } catch (error) {
    sink.skip((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? 'too-large' : 'malformed');
    return Buffer.alloc(0);
  }
}
