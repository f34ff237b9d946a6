// What the pages show. The HTML report computes it in the browser; the dashboard asks the server for it.

import { sum } from '../../base/numbers.js';
import { SECOND } from '../../base/time.js';
import { groupIncidents } from '../../model/group.js';
import type { Incident, Load, Severity } from '../../model/incident.js';
import type { EngineStats, Report, Stats } from '../../model/report.js';
import { type Axis, axisOver, writesOn } from './activity.js';
import { applyFilter, type Facet, type Filter, facetValues } from './filter.js';

const ROWS_PER_PAGE = 50;
const CHART_BUCKETS = 90;
const SPARKLINE_BUCKETS = 30;
const WRITERS_SHOWN = 6;

/** A report, or what a database knows of one: there, the input is counted by source instead. */
export type Findings = Omit<Report, 'version' | 'stats'> & { stats?: EngineStats & Partial<Stats> };

/** All that a view depends on. */
export interface Route extends Filter {
  incident?: string;
  page?: string;
}

/** How many of some incidents are acknowledged, and how many silenced. Only the dashboard knows. */
export type CountMuted = (incidents: Incident[]) => Record<'acknowledged' | 'silenced', number>;

/** A group, shown by its worst incident. */
export interface Row {
  worst: Incident;
  size: number;
  writes: number;
  activity: number[];
  muted?: ReturnType<CountMuted>;
}

export interface Overview {
  /** Groups with an open incident, by their worst severity. */
  openGroups: Record<Severity, number>;
  incidents: { open: number; total: number };
  /** What the open incidents cost together. */
  perDay: Load;
  /** `all` is known only where the statistics of the whole log are. */
  rate: { axis: Axis; inIncidents: number[]; all?: number[] };
  writers: { manager: string; username: string; writes: number }[];
  facets: Record<Facet, string[]>;
  /** The one part that depends on the filter. */
  listing: { rows: Row[]; page: number; pages: number; groups: number; incidents: number };
  stats?: Findings['stats'];
  bill?: Report['bill'];
  blindSpots?: Report['blindSpots'];
  hidden?: number;
  caveats?: string[];
}

export interface Detail {
  incident: Incident;
  groupSize: number;
  groupBill?: NonNullable<Report['bill']>['groups'][number];
}

function listing(incidents: readonly Incident[], route: Route, countMuted?: CountMuted): Overview['listing'] {
  const matching = applyFilter(incidents, route);
  // Inside one group, each incident gets a row.
  const groups = route.groupId ? matching.map((incident): [Incident] => [incident]) : groupIncidents(matching);
  const pages = Math.max(1, Math.ceil(groups.length / ROWS_PER_PAGE));
  const page = Math.max(1, Math.min(Math.trunc(Number(route.page)) || 1, pages));
  const axis = axisOver(incidents, SPARKLINE_BUCKETS);
  const rows = groups.slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE).map((group) => ({
    worst: group[0],
    size: group.length,
    writes: sum(group, ({ writes }) => writes),
    activity: writesOn(axis, group),
    muted: countMuted?.(group),
  }));
  return { rows, page, pages, groups: groups.length, incidents: matching.length };
}

function rate({ incidents, stats }: Findings): Overview['rate'] {
  const whole = stats?.writeRate;
  const axis = whole
    ? { start: Date.parse(whole.start), step: whole.bucketSeconds * SECOND, length: whole.writes.length }
    : axisOver(incidents, CHART_BUCKETS);
  return { axis, inIncidents: writesOn(axis, incidents, whole?.writes), all: whole?.writes };
}

function writersIn(incidents: readonly Incident[]): Overview['writers'] {
  const writers = new Map<string, Overview['writers'][number]>();
  for (const { manager, username, writes = 0 } of incidents.flatMap(({ actors }) => actors)) {
    const key = `${manager}\n${username}`;
    writers.set(key, { manager, username, writes: writes + (writers.get(key)?.writes ?? 0) });
  }
  return [...writers.values()].sort((a, b) => b.writes - a.writes);
}

/** The report's incidents come worst first. For a page that does not exist, the nearest is shown. */
export function overviewOf(report: Findings, route: Route, countMuted?: CountMuted): Overview {
  const { incidents, stats, bill, blindSpots, hidden, caveats } = report;
  const open = incidents.filter(({ status }) => status === 'open');
  const openGroups = { critical: 0, warning: 0, info: 0 };
  for (const [worst] of groupIncidents(open)) openGroups[worst.severity]++;
  return {
    openGroups,
    incidents: { open: open.length, total: incidents.length },
    perDay: {
      storedWrites: sum(open, ({ cost }) => cost.perDay.storedWrites),
      logBytes: sum(open, ({ cost }) => cost.perDay.logBytes),
    },
    rate: rate(report),
    writers: (stats?.writers ?? writersIn(incidents)).slice(0, WRITERS_SHOWN),
    facets: facetValues(incidents),
    listing: listing(incidents, route, countMuted),
    stats,
    bill,
    blindSpots,
    hidden,
    caveats,
  };
}

export function detailOf({ incidents, bill }: Findings, id: string): Detail | null {
  const incident = incidents.find((candidate) => candidate.id === id);
  if (!incident) return null;
  const inGroup = ({ groupId }: { groupId: string }): boolean => groupId === incident.groupId;
  return { incident, groupSize: incidents.filter(inGroup).length, groupBill: bill?.groups.find(inGroup) };
}
