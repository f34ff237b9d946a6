import type { Incident } from '../incident/incident.js';

export function mergeSightings(sightings: readonly [Incident, ...Incident[]]): Incident {
  return sightings.reduce((a, b) => (a.lastSeen > b.lastSeen ? a : b));
}
