import { type Incident, type Severity, severityRank } from '../incident.js';
import { type Matcher, matchesIncident } from './matcher.js';

/** Somebody knows about an incident. It lapses if the incident becomes more severe than it then was. */
export interface Acknowledgement {
  incidentId: string;
  severity: Severity;
  createdAt: string;
  comment?: string;
}

export interface Silence {
  id: string;
  matcher: Matcher;
  createdAt: string;
  expiresAt: string;
  comment?: string;
}

/** The acknowledgements, by incident ID, and the silences that have not expired. */
export interface Muting {
  acknowledgements: ReadonlyMap<string, Acknowledgement>;
  silences: readonly Silence[];
}

export function isSilenced({ silences }: Muting, incident: Incident): boolean {
  return silences.some(({ matcher }) => matchesIncident(matcher, incident));
}

/** Whether the incident's acknowledgement covers `severity`. */
export function isAcknowledged({ acknowledgements }: Muting, id: string, severity: Severity): boolean {
  const acknowledgement = acknowledgements.get(id);
  return acknowledgement !== undefined && severityRank(acknowledgement.severity) >= severityRank(severity);
}
