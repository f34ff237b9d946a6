import { describeBlindSpots } from '../diagnose/blind-spots.js';
import { formatMatcher } from '../model/alerts/matcher.js';
import type { Silence } from '../model/alerts/muting.js';
import type { Incident } from '../model/incident.js';
import type { SourceStatus } from '../model/source-status.js';
import { type Detail, detailOf, type Overview, overviewOf, type Route } from '../report/html/views.js';
import type { Database } from '../store/database.js';
import { getIncident } from '../store/incidents.js';
import { loadMuting, type Muted, mutingOf } from '../store/muting.js';
import { listSources } from '../store/sources.js';
import { loadTraffic } from '../store/traffic.js';

export interface ShownSilence extends Silence {
  /** The matcher as `incidents silence` takes it. */
  terms: string;
}

export type Handling = Omit<Muted, 'silences'> & { silences: ShownSilence[] };

/** All that one page of the dashboard shows. Unlike the API, it may change with every release. */
export type LiveView = { now: number; sources: SourceStatus[] } & (
  | { page: 'overview'; overview: Overview; silences: ShownSilence[] }
  | { page: 'incident'; detail: Detail | null; handling: Handling }
);

function shown(silences: readonly Silence[]): ShownSilence[] {
  return silences.map((silence) => ({ ...silence, terms: formatMatcher(silence.matcher) }));
}

export function liveView(db: Database, incidents: Incident[], route: Route): LiveView {
  const muting = loadMuting(db);
  const common = { now: Date.now(), sources: listSources(db) };
  if (route.incident) {
    // A link may name an incident that has since been merged into another.
    const detail = detailOf({ incidents }, getIncident(db, route.incident)?.id ?? route.incident);
    const { acknowledgement, silences } = detail ? mutingOf(muting, detail.incident) : { silences: [] };
    return { ...common, page: 'incident', detail, handling: { acknowledgement, silences: shown(silences) } };
  }
  const stats = loadTraffic(db);
  const findings = { incidents, stats, blindSpots: stats && describeBlindSpots(stats.bodies) };
  const overview = overviewOf(findings, route, (members) => {
    const states = members.map((incident) => mutingOf(muting, incident));
    return {
      acknowledged: states.filter(({ acknowledgement }) => acknowledgement).length,
      silenced: states.filter(({ silences }) => silences.length > 0).length,
    };
  });
  return { ...common, page: 'overview', overview, silences: shown(muting.silences) };
}
