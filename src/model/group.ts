import { type Diagnosis, type Incident, severityRank } from './incident.js';

/** Worst first. The first incident speaks for the group. */
export type Group = readonly [Incident, ...Incident[]];

function harm({ cost }: Incident): number {
  // A stored write costs etcd and every watcher far more than the kilobytes it adds to the log.
  return cost.perDay.storedWrites * 10_000 + cost.perDay.logBytes;
}

/** Orders open before resolved, then by severity, then proven before suspected, then by load. */
export function worstFirst(a: Incident, b: Incident): number {
  return (
    Number(b.status === 'open') - Number(a.status === 'open') ||
    severityRank(b.severity) - severityRank(a.severity) ||
    Number(b.confidence === 'proven') - Number(a.confidence === 'proven') ||
    harm(b) - harm(a) ||
    (a.id < b.id ? -1 : Number(a.id > b.id))
  );
}

/** Collects incidents by `groupId`. Groups, and the incidents in each, keep the order they came in. */
export function groupIncidents<T extends Diagnosis>(incidents: readonly T[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const incident of incidents) {
    const group = groups.get(incident.groupId);
    if (group) group.push(incident);
    else groups.set(incident.groupId, [incident]);
  }
  return [...groups.values()];
}
