import type { Command } from 'commander';
import { UsageError } from '../errors.js';
import type { BatchSource } from '../sources/batch.js';
import { logFiles } from '../sources/log-files.js';
import { parseTime } from './options.js';

export interface LogInputFlags {
  since?: number;
  until?: number;
  cluster?: string;
}

/** The flags of every command that reads exported logs. */
export function addLogInputOptions(command: Command): Command {
  return command
    .option('--since <time>', 'skip earlier events: a time (UTC unless it has a zone) or an age such as 2h', parseTime)
    .option('--until <time>', 'skip later events', parseTime)
    .option('--cluster <name>', 'the cluster of input that names none (default: "default")');
}

/** The logs at `paths`, with progress and warnings on standard error. */
export function openLogInput(paths: string[], flags: LogInputFlags): BatchSource {
  if ((flags.since ?? 0) > (flags.until ?? Number.POSITIVE_INFINITY))
    throw new UsageError('--since is later than --until');
  return logFiles(paths);
}
