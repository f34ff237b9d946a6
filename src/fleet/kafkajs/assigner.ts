import type { PartitionAssigner } from 'kafkajs';
import { assigner } from '../../kafka/kafkajs/assigner.js';

/** Even shares that move as few partitions as possible, since each move means reading a partition's state. */
export function shareOut(partitions: number, owned: readonly number[][]): number[][] {
  const free = new Set(Array.from({ length: partitions }, (_, partition) => partition));
  const richestFirst = owned.toSorted((a, b) => b.length - a.length);
  const shares = owned.map((own) => {
    const quota = Math.floor(partitions / owned.length) + Number(richestFirst.indexOf(own) < partitions % owned.length);
    const kept = own.filter((partition) => free.has(partition)).slice(0, quota);
    for (const partition of kept) free.delete(partition);
    return { kept, quota };
  });
  const unowned = [...free];
  return shares.map(({ kept, quota }) => [...kept, ...unowned.splice(0, quota - kept.length)]);
}

/** kafkajs has only round robin, which moves most partitions whenever a member comes or goes. */
export function stickyAssigner(topic: string, partitions: number, owned: () => number[]): PartitionAssigner {
  return assigner('kubeflap-sticky', owned, (all) => shareOut(partitions, all).map((share) => ({ [topic]: share })));
}
