import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { UsageError } from '../../base/errors.js';

/**
 * The key under which secret values are hashed and saved state is encrypted: `KUBEFLAP_HASH_KEY`, else a private file
 * beside the database. A run that saves no state gets a throwaway key.
 * Hold the database's lock when naming one, since the file may be created.
 */
export function loadHashKey(databaseFile?: string): Uint8Array {
  const fromEnvironment = process.env.KUBEFLAP_HASH_KEY;
  if (fromEnvironment) return Buffer.from(fromEnvironment);
  if (databaseFile === undefined) return randomBytes(32);
  const keyFile = `${databaseFile}.key`;
  try {
    // A crash or a full disk can leave the file empty, and under an empty key anyone could test a guess at a secret.
    if (!statSync(keyFile, { throwIfNoEntry: false })?.size) {
      rmSync(keyFile, { force: true });
      writeFileSync(keyFile, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
    }
    return readFileSync(keyFile);
  } catch (error) {
    throw new UsageError(`cannot use the key file ${keyFile} (${(error as NodeJS.ErrnoException).code})`);
  }
}
