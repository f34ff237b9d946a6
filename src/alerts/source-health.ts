import { MINUTE } from '../base/time.js';
import type { SourceHealth } from '../model/alerts/alert.js';
import type { SourceState, SourceStatus } from '../store/sources.js';

/** A broker restarts, and clusters come back one by one after an outage; neither is worth a page. */
const GRACE = 5 * MINUTE;

const STATES: Record<SourceState, SourceHealth['state']> = {
  starting: 'unknown',
  stopped: 'unknown',
  'catching-up': 'flowing',
  live: 'flowing',
  'no-data': 'stalled',
  failing: 'stalled',
};

/** The source, then each of its clusters as `source/cluster`: one can fall silent while the others keep it busy. */
export function healthOf({ name, state, lastDataAt, clusters }: SourceStatus): SourceHealth[] {
  const blamesCluster = state === 'live' && clusters.some(({ silent }) => !silent);
  const whenSilent = blamesCluster ? 'stalled' : 'unknown';
  return [
    { name, state: STATES[state], grace: state === 'failing' ? GRACE : 0, lastDataAt: lastDataAt ?? undefined },
    ...clusters.map(
      (cluster): SourceHealth => ({
        name: `${name}/${cluster.name}`,
        state: cluster.silent ? whenSilent : 'flowing',
        grace: GRACE,
        lastDataAt: cluster.latestWrite,
      }),
    ),
  ];
}
