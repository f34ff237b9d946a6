import { FIGHTS } from '../detect/fights.js';
import { HEALTHY } from '../detect/healthy.js';
import { play } from './log.js';

/** Moves a scenario's objects into a namespace of their own, and into a cluster. */
export function relocated(events, cluster: string, suffix: string) {
  return events.map((event) => {
    const text = JSON.stringify(event).replace(/("namespace":"|\/namespaces\/)(?!kube-)([\w-]+)/g, `$1$2-${suffix}`);
    return { ...JSON.parse(text), auditID: `${event.auditID}-${suffix}`, cluster };
  });
}

export const byTime = (events) =>
  events.toSorted((a, b) => Date.parse(a.requestReceivedTimestamp) - Date.parse(b.requestReceivedTimestamp));

/**
 * The detection scenarios that last less than an hour, all at once in three clusters. Each cluster's clock is set by
 * its longest scenario, so most fights end by writes that are in other namespaces.
 */
export function severalClusters() {
  const lasts = (events) => Date.parse(events.at(-1).stageTimestamp) - Date.parse(events[0].stageTimestamp);
  const scenarios = [...FIGHTS, ...HEALTHY].map((one) => play(one.play)).filter((events) => lasts(events) < 3_600_000);
  return byTime(scenarios.flatMap((events, i) => relocated(events, ['prod', 'staging', 'edge'][i % 3], String(i))));
}
