import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import { decodeMessage } from '../formats/message.js';
import type { BatchSource } from './batch.js';

export interface LogFileOptions {
  /** Told of input that could not be used. The text names files, so it is untrusted. */
  onWarning?: (message: string) => void;
}

/** Reads exported logs. The path `-` is standard input. */
export function logFiles(paths: string[], _options: LogFileOptions = {}): BatchSource {
  return async (sink) => {
    for (const path of paths) {
      const raw = path === '-' ? process.stdin : createReadStream(path);
      const input = path.endsWith('.gz') ? raw.pipe(createGunzip()) : raw;
      for await (const line of createInterface({ input })) decodeMessage(Buffer.from(line), sink);
    }
  };
}
