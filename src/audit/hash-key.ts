import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';

/**
 * The key under which secret values are hashed: `KUBEFLAP_HASH_KEY`, else a private file beside the database, so
 * that saved state still matches after a restart. A run that saves no state gets a throwaway key.
 */
export function loadHashKey(databaseFile?: string): Uint8Array {
  const fromEnvironment = process.env.KUBEFLAP_HASH_KEY;
  if (fromEnvironment) return Buffer.from(fromEnvironment);
  if (databaseFile === undefined) return randomBytes(32);
  const keyFile = `${databaseFile}.key`;
  try {
    writeFileSync(keyFile, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600, flush: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  return readFileSync(keyFile);
}
