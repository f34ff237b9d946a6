import { isoTime } from '../base/time.js';
import { describeBlindSpots } from '../diagnose/blind-spots.js';
import type { IntakeCounts } from '../ingest/intake.js';
import { drawUpBill } from '../model/bill.js';
import { worstFirst } from '../model/group.js';
import type { Incident } from '../model/incident.js';
import type { EngineStats, Report, Stats } from '../model/report.js';

export interface ReportInput {
  counts: IntakeCounts;
  stats: EngineStats;
  incidents: readonly Incident[];
  /** Show only the incidents in this namespace. */
  namespace?: string;
  pricePerGB?: number;
}

export function buildReport({ counts, stats: engineStats, incidents, namespace, pricePerGB }: ReportInput): Report {
  const stats: Stats = {
    events: counts.events,
    writes: counts.writes,
    skipped: counts.skipped,
    logBytes: counts.logBytes,
    from: counts.from === undefined ? null : isoTime(counts.from),
    to: counts.to === undefined ? null : isoTime(counts.to),
    ...engineStats,
  };
  const isShown = ({ object }: Incident): boolean =>
    namespace === undefined ||
    object.namespace === namespace ||
    (object.resource === 'namespaces' && object.name === namespace);
  const shown = incidents.filter(isShown).sort(worstFirst);
  return {
    version: 1,
    stats,
    incidents: shown,
    ...(namespace !== undefined && { hidden: incidents.length - shown.length }),
    bill: drawUpBill(shown, stats, pricePerGB),
    blindSpots: describeBlindSpots(stats.bodies),
  };
}
