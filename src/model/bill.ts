import { DAY } from '../base/time.js';
import { groupIncidents } from './group.js';
import type { Incident, Load } from './incident.js';
import type { Bill, BillLine, Stats } from './report.js';

const BYTES_PER_GB = 1e9;
const DAYS_PER_MONTH = 30;

function total(loads: readonly Load[]): Load {
  return {
    storedWrites: loads.reduce((sum, load) => sum + load.storedWrites, 0),
    logBytes: loads.reduce((sum, load) => sum + load.logBytes, 0),
  };
}

/** Splits the log's bytes and stored writes between the groups, with their effects, and everything else. */
export function drawUpBill(incidents: readonly Incident[], stats: Stats, pricePerGB?: number): Bill {
  // Overlapping exports repeat events that were logged once. Reads are taken to repeat as often as writes.
  const logBytes = Math.round(stats.logBytes * (1 - stats.duplicates / Math.max(1, stats.writes)));
  const shareOf = (part: number, whole: number): number => (whole > 0 ? Math.min(1, part / whole) : 0);
  const line = (load: Load, bytesPerDay: number): BillLine => ({
    ...load,
    logShare: shareOf(load.logBytes, logBytes),
    storedWriteShare: shareOf(load.storedWrites, stats.storedWrites),
    ...(pricePerGB !== undefined && { pricePerMonth: (bytesPerDay * DAYS_PER_MONTH * pricePerGB) / BYTES_PER_GB }),
  });
  const groups = groupIncidents(incidents).map((group) => {
    const perDay = total(group.map(({ cost }) => cost.perDay));
    const load = total(group.flatMap(({ cost }) => [cost.own, cost.effects]));
    return { groupId: group[0].groupId, ...line(load, perDay.logBytes), perDay };
  });
  const explained = total(groups);
  const rest = {
    storedWrites: Math.max(0, stats.storedWrites - explained.storedWrites),
    logBytes: Math.max(0, logBytes - explained.logBytes),
  };
  const days = stats.from && stats.to ? (Date.parse(stats.to) - Date.parse(stats.from)) / DAY : 0;
  return {
    ...(pricePerGB !== undefined && { pricePerGB }),
    groups,
    unexplained: line(rest, days > 0 ? rest.logBytes / days : 0),
  };
}
