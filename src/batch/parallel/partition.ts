import type { ObjectId } from '../../kubernetes/identity.js';

/** Fixed, so that the result does not depend on the number of threads. Many, so that most shards are alone. */
export const PARTITIONS = 4096;

/** Every write of one shard has the same partition. */
export function partitionOf({ cluster, namespace }: Pick<ObjectId, 'cluster' | 'namespace'>): number {
  return (hash(namespace, hash(cluster, 0x811c9dc5)) >>> 0) % PARTITIONS;
}

/** FNV-1a. */
function hash(text: string, seed: number): number {
  let value = seed;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value;
}
