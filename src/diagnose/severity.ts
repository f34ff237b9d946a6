import type { Episode } from '../detect/episode.js';
import type { Load, Severity } from '../model/incident.js';

const CRITICAL = {
  pods: 10,
  // Five a second, enough to load etcd and every watcher of the resource.
  storedWritesPerDay: 432_000,
  storedWrites: 1000,
  children: 500,
  // A third of what etcd takes for one object.
  objectBytes: 500_000,
};

/** Everything found is worth a person's time. It is critical when it replaces pods or heads for one of etcd's limits. */
export function severityOf({ effects, details, proven, tally }: Episode, perDay: Load): Severity {
  const isHarmful =
    Math.max(effects.podsCreated ?? 0, effects.podsDeleted ?? 0) >= CRITICAL.pods ||
    (details.children?.count ?? 0) >= CRITICAL.children ||
    (details.objectBytes ?? 0) >= CRITICAL.objectBytes ||
    (proven && perDay.storedWrites >= CRITICAL.storedWritesPerDay && tally.storedWrites >= CRITICAL.storedWrites);
  return isHarmful ? 'critical' : 'warning';
}
