import type { SourceStatus } from '../store/sources.js';
import { MINUTE } from '../time.js';
import type { SourceHealth } from './alert.js';

/** A broker that restarts is not worth a page. */
const TOLERATED_FAILURE = 5 * MINUTE;

function stateOf({ state }: SourceStatus, lastDataAt: number, startedAt: number, now: number): SourceHealth['state'] {
  if (state === 'no-data') return 'stalled';
  if (state === 'failing') return now - Math.max(lastDataAt, startedAt) >= TOLERATED_FAILURE ? 'stalled' : 'unknown';
  // Just after a restart a source counts as live, although it has yet to prove it.
  return (state === 'live' || state === 'catching-up') && lastDataAt >= startedAt ? 'flowing' : 'unknown';
}

/** The source, then each of its clusters as `source/cluster`: one can fall silent while the others keep it busy. */
export function healthOf(status: SourceStatus, startedAt: number, now: number): SourceHealth[] {
  const lastDataAt = status.lastDataAt === null ? undefined : Date.parse(status.lastDataAt);
  const state = stateOf(status, lastDataAt ?? 0, startedAt, now);
  const clusterState = (silent: boolean): SourceHealth['state'] => {
    if (state !== 'flowing') return 'unknown';
    if (!silent) return 'flowing';
    return status.state === 'live' && status.clusters.some((cluster) => !cluster.silent) ? 'stalled' : 'unknown';
  };
  return [
    { name: status.name, state, lastDataAt },
    ...status.clusters.map(({ name, silent, latestWrite }) => ({
      name: `${status.name}/${name}`,
      state: clusterState(silent),
      lastDataAt: Date.parse(latestWrite),
    })),
  ];
}
