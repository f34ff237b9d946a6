import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { UsageError } from '../../base/errors.js';
import { MINUTE } from '../../base/time.js';
import { isGzip } from '../../ingest/formats/gzip.js';

/** Tells a log from any other, also after it was renamed, copied or compressed. Inode numbers are reused too soon. */
export interface Fingerprint {
  length: number;
  sha256: string;
}

const HEAD_BYTES = 1024;
const CHUNK_BYTES = 1 << 20;

/** An open log, plain or gzipped. Offsets count bytes of its text. */
export class LogFile {
  private constructor(
    readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  /** Undefined if there is no such file. */
  static async open(path: string): Promise<LogFile | undefined> {
    try {
      return new LogFile(path, await open(path));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** By its content, since downloads are unpacked or renamed. Asked anew each time: a new file is empty at first. */
  async isCompressed(): Promise<boolean> {
    return isGzip((await this.handle.read(Buffer.alloc(2), 0, 2, 0)).buffer);
  }

  stat(): Promise<Stats> {
    return this.handle.stat();
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  async fingerprint(length = HEAD_BYTES): Promise<Fingerprint> {
    let head = Buffer.alloc(0);
    for await (const chunk of this.chunks(0, HEAD_BYTES)) {
      head = Buffer.concat([head, chunk]);
      if (head.length >= length) break;
    }
    head = head.subarray(0, length);
    return { length: head.length, sha256: createHash('sha256').update(head).digest('hex') };
  }

  /** Whether this is the log that began with `fingerprint`, and still reaches `offset`. */
  async continues(fingerprint: Fingerprint, offset: number): Promise<boolean> {
    if (!(await this.isCompressed()) && (await this.stat()).size < offset) return false;
    return (await this.fingerprint(fingerprint.length)).sha256 === fingerprint.sha256;
  }

  /** The offset at which the last, unfinished line begins. */
  async endOfLastLine(): Promise<number> {
    let start = (await this.isCompressed()) ? 0 : Math.max(0, (await this.stat()).size - CHUNK_BYTES);
    let end = start;
    for await (const chunk of this.chunks(start)) {
      if (chunk.includes('\n')) end = start + chunk.lastIndexOf('\n') + 1;
      start += chunk.length;
    }
    return end;
  }

  /** From `offset` to the present end. */
  async *chunks(offset: number, size = CHUNK_BYTES): AsyncGenerator<Buffer> {
    if (!(await this.isCompressed())) return yield* this.#bytes(offset, size);
    const text = pipeline(Readable.from(this.#bytes(0, size)), createGunzip({ chunkSize: size }), () => {});
    let position = 0;
    try {
      for await (const chunk of text as AsyncIterable<Buffer>) {
        if (position + chunk.length > offset) yield chunk.subarray(Math.max(0, offset - position));
        position += chunk.length;
      }
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      // A new file that merely ends too soon may still be in the making, so it is worth another try.
      const isUnfinished = code === 'Z_BUF_ERROR' && Date.now() - (await this.stat()).mtimeMs < MINUTE;
      if (isUnfinished || !code.startsWith('Z_')) throw error;
      throw new UsageError(`${this.path} is cut off or damaged. Move it away to go on.`);
    }
  }

  async *#bytes(offset: number, size: number): AsyncGenerator<Buffer> {
    for (let position = offset; ; ) {
      const length = Math.min(size, (await this.stat()).size - position);
      if (length <= 0) return;
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(length), 0, length, position);
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
}
