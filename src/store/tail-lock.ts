import { realpathSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { UsageError } from '../base/errors.js';
import { createPrivately } from './files.js';

/**
 * Claims an existing database for one `tail`, and returns the way to give it up. The claim is an open transaction on
 * an empty database beside it: the operating system ends that with the process, so no crash leaves a stale lock.
 */
export function lockForTail(databaseFile: string): () => void {
  let lock: Sqlite.Database | undefined;
  try {
    const file = `${realpathSync(databaseFile)}.lock`;
    createPrivately(file);
    lock = new Sqlite(file, { timeout: 1000 });
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
    return () => lock?.close();
  } catch (error) {
    lock?.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new UsageError(`another \`kubeflap tail\` is using ${databaseFile}. Stop it, or give this one its own --db.`);
  }
}
