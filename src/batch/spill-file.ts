import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../base/errors.js';

const CIPHER = 'aes-256-gcm';

export interface Block {
  offset: number;
  length: number;
  nonce: Buffer;
  tag: Buffer;
}

function explainingFailure<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UsageError(
      `the log is too large to sort in memory, and writing to ${tmpdir()} failed (${code}). ` +
        'Set TMPDIR to a folder with room, or narrow --since and --until.',
    );
  }
}

/** Scratch space on disk that nobody else can read: its key is held only in memory. */
export class SpillFile {
  readonly #key = randomBytes(32);
  readonly #descriptor: number;
  #size = 0;

  constructor() {
    const path = join(tmpdir(), `kubeflap-${randomUUID()}`);
    this.#descriptor = explainingFailure(() => openSync(path, 'ax+', 0o600));
    // Without a name, the file goes when the process does, however it ends.
    unlinkSync(path);
  }

  append(text: string): Block {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const sealed = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    explainingFailure(() => writeFileSync(this.#descriptor, sealed));
    const block = { offset: this.#size, length: sealed.length, nonce, tag: cipher.getAuthTag() };
    this.#size += sealed.length;
    return block;
  }

  read({ offset, length, nonce, tag }: Block): string {
    const sealed = Buffer.allocUnsafe(length);
    readSync(this.#descriptor, sealed, 0, length, offset);
    const decipher = createDecipheriv(CIPHER, this.#key, nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(sealed), decipher.final()]).toString();
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
