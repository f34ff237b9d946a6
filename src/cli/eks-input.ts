import type { Command } from 'commander';
import { UsageError } from '../base/errors.js';
import type { BatchSource } from '../sources/batch.js';
import { EksCluster } from '../sources/eks/settings.js';
import { collect } from './options.js';

export interface EksFlags {
  eks?: string[];
  region?: string;
  roleArn?: string;
  cluster?: string;
}

const FLAG_OF_KEY: Record<string, string> = { cluster: '--eks', region: '--region', roleArn: '--role-arn' };

export function addEksOptions(command: Command): Command {
  return command
    .option('--eks <cluster>', "read an EKS cluster's audit log from CloudWatch Logs; may be repeated", collect)
    .option('--region <region>', 'its AWS region')
    .option('--role-arn <arn>', 'an AWS role to assume for it');
}

export function eksClusters({ eks = [], region, roleArn, cluster: alias }: EksFlags): EksCluster[] {
  if ((region || roleArn) && eks.length === 0) throw new UsageError('--region and --role-arn go with --eks');
  if (alias && eks.length > 1) throw new UsageError('--cluster cannot rename several EKS clusters');
  return eks.map((cluster) => {
    const { data, error } = EksCluster.safeParse({ cluster, region, roleArn, alias });
    if (data) return data;
    throw new UsageError(`${FLAG_OF_KEY[String(error.issues[0]?.path[0])]}: ${error.issues[0]?.message}`);
  });
}

/** Fetches the writes between `--since` and `--until` once. */
export function openEksInput(paths: string[], flags: EksFlags & { since?: number; until?: number }): BatchSource {
  const { since, until = Date.now() } = flags;
  if (paths.length > 0) throw new UsageError('give files or --eks, not both');
  if (since === undefined) throw new UsageError('--eks needs --since, such as --since 1h: the log may go back years');
  if (since > until) throw new UsageError('--since is in the future');
  return async (sink) => {
    const { eksBatch } = await import('../sources/eks/batch.js');
    const progress = new (await import('./progress.js')).Progress();
    for (const cluster of eksClusters(flags)) {
      const source = eksBatch(cluster, [since, until], (bytes) => progress.update(bytes, undefined));
      await source(sink).finally(() => progress.clear());
    }
  };
}
