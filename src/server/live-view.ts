import { describeBlindSpots } from '../diagnose/blind-spots.js';
import { formatMatcher } from '../model/alerts/matcher.js';
import type { Silence } from '../model/alerts/muting.js';
import type { SourceStatus } from '../model/source-status.js';
import { type Detail, detailOf, type Overview, overviewOf, type Route } from '../report/html/views.js';
import { type AlertStatus, alertStatus } from '../store/alert-status.js';
import type { Database } from '../store/database.js';
import { getIncident, listIncidents } from '../store/incidents.js';
import { loadMuting, mutingOf } from '../store/muting.js';
import { Outbox, type ReceiverTrouble } from '../store/outbox.js';
import { listSources } from '../store/sources.js';
import { loadTraffic } from '../store/traffic.js';

export interface ShownSilence extends Silence {
  /** The matcher as `incidents silence` takes it. */
  terms: string;
}

export type Handling = Omit<AlertStatus, 'silences'> & { silences: ShownSilence[] };

/** All that one page of the dashboard shows. Unlike the API, it may change with every release. */
export type LiveView = { now: number; sources: SourceStatus[]; receivers: ReceiverTrouble[] } & (
  | { page: 'overview'; overview: Overview; silences: ShownSilence[] }
  | { page: 'incident'; detail: Detail | null; handling: Handling }
);

function shown(silences: readonly Silence[]): ShownSilence[] {
  return silences.map((silence) => ({ ...silence, terms: formatMatcher(silence.matcher) }));
}

export function liveView(db: Database, route: Route): LiveView {
  const [now, incidents] = [Date.now(), listIncidents(db)];
  const common = { now, sources: listSources(db, now), receivers: new Outbox(db).troubles(now) };
  if (route.incident) {
    // A link may name an incident that has since been merged into another.
    const detail = detailOf({ incidents }, getIncident(db, route.incident)?.id ?? route.incident);
    const status = detail ? alertStatus(db, detail.incident) : { silences: [], deliveries: [] };
    return { ...common, page: 'incident', detail, handling: { ...status, silences: shown(status.silences) } };
  }
  const muting = loadMuting(db, now);
  const stats = loadTraffic(db);
  const findings = { incidents, stats, blindSpots: stats && describeBlindSpots(stats.bodies, incidents) };
  const overview = overviewOf(findings, route, (members) => {
    const states = members.map((incident) => mutingOf(muting, incident));
    return {
      acknowledged: states.filter(({ acknowledgement }) => acknowledgement).length,
      silenced: states.filter(({ silences }) => silences.length > 0).length,
    };
  });
  return { ...common, page: 'overview', overview, silences: shown(muting.silences) };
}
