import { isDeepStrictEqual } from 'node:util';
import type { Effect, Evidence, Incident } from '../../incident/incident.js';
import type { BillLine } from '../../incident/report.js';
import { describeObject } from '../../kubernetes/identity.js';
import { formatDuration, SECOND } from '../../time.js';
import { recount } from '../effects.js';
import { formatBytes, formatCount, formatMoney, formatShare, formatTime, formatTimeRange, plural } from '../numbers.js';
import { actorRows, fieldRows, fixLines, verdict } from './diagnosis.js';
import { fold, hang, type Layout, spaced } from './layout.js';
import { activityLine, turnLines } from './timeline.js';

/** Worst first. The first incident speaks for the group. */
export type Group = readonly [Incident, ...Incident[]];

export interface GroupContext {
  /** Its place in the overview, if there is one. */
  rank?: number;
  bill?: BillLine;
  showCluster: boolean;
  /** Adds the actors' identities and all the evidence. */
  inFull?: boolean;
}

const MAX_OBJECTS = 6;
const BRIEF_EVIDENCE = 2;

export function groupLines(layout: Layout, group: Group, context: GroupContext): string[] {
  const [lead] = group;
  const { rank, bill, inFull } = context;
  const objects = objectNames(group, context.showCluster);
  return spaced([
    [...layout.heading(`${rank ? `${rank}. ` : ''}${verdict(layout, lead)}`), ...objectLines(layout, objects)],
    layout.wrap(lead.summary),
    [
      ...fieldRows(layout, lead),
      ...layout.row('Timeline', [...turnLines(layout, lead), ...activityLine(layout, lead)]),
      ...layout.row('Writes', [pace(group)]),
      ...layout.row('Effects', effects(group)),
      ...layout.row('Cost', cost(group, bill)),
      ...lead.notes.flatMap((note) => layout.row('Note', [note])),
      ...(inFull ? actorRows(layout, lead) : []),
      ...layout.row(
        'Evidence',
        evidenceLines(layout, lead, inFull ? lead.evidence : lead.evidence.slice(-BRIEF_EVIDENCE)),
      ),
      ...layout.row('ID', [`${lead.id}${group.length > 1 ? ` and ${group.length - 1} more` : ''}`]),
    ],
    fixLines(layout, lead.fixes),
    group.some(({ fixes }) => !isDeepStrictEqual(fixes, lead.fixes)) && objects.length > 1
      ? layout.wrap(layout.style.dim('These steps are for the first object. --format json has those of each.'))
      : [],
  ]);
}

/** One object can have several incidents in a group: the same fight, on different days. */
export function objectNames(group: Group, showCluster: boolean): string[] {
  const names = group.map(({ object }) => `${describeObject(object)}${showCluster ? ` in ${object.cluster}` : ''}`);
  return [...new Set(names)];
}

function objectLines(layout: Layout, objects: readonly string[]): string[] {
  const shown = objects.length > MAX_OBJECTS ? objects.slice(0, MAX_OBJECTS - 1) : objects;
  const lines = shown.flatMap((name) => layout.wrap(layout.style.bold(name)));
  const rest = objects.length - shown.length;
  return rest ? [...lines, `and ${formatCount(rest)} more objects`] : lines;
}

export function sum(group: readonly Incident[], amount: (incident: Incident) => number): number {
  return group.reduce((total, incident) => total + amount(incident), 0);
}

function pace(group: Group): string {
  const [{ periodSeconds }] = group;
  const times = group.flatMap(({ firstSeen, lastSeen }) => [firstSeen, lastSeen]).sort();
  const resolved = group.filter(({ status }) => status === 'resolved').length;
  return [
    formatCount(sum(group, ({ writes }) => writes)) + (group.length > 1 ? ` in ${group.length} incidents` : ''),
    resolved > 0 && resolved < group.length && `${formatCount(resolved)} resolved`,
    periodSeconds !== null && `a round every ${formatDuration(periodSeconds * SECOND)}`,
    formatTimeRange(times[0] ?? '', times.at(-1) ?? ''),
  ]
    .filter(Boolean)
    .join(', ');
}

function effects(group: Group): string[] {
  const byWording = new Map<string, Effect>();
  for (const effect of group.flatMap((incident) => incident.effects)) {
    const wording = `${effect.type} ${effect.text.replace(/^[\d,]+/, '')}`;
    const count = effect.count + (byWording.get(wording)?.count ?? 0);
    byWording.set(wording, recount(effect, count));
  }
  return byWording.size ? [[...byWording.values()].map(({ text }) => text).join('; ')] : [];
}

function cost(group: Group, bill: BillLine | undefined): string[] {
  const storedWrites = sum(group, ({ cost }) => cost.perDay.storedWrites);
  const logBytes = sum(group, ({ cost }) => cost.perDay.logBytes);
  if (storedWrites + logBytes === 0) return [];
  const price = bill?.pricePerMonth === undefined ? '' : `, ${formatMoney(bill.pricePerMonth)} a month`;
  return [
    `${plural(storedWrites, 'stored write')} and ${formatBytes(logBytes)} of log a day${price}`,
    ...(bill
      ? [
          `${formatShare(bill.logShare)} of this log's bytes, ${formatShare(bill.storedWriteShare)} of its stored writes`,
        ]
      : []),
  ];
}

function evidenceLines(layout: Layout, { actors }: Incident, evidence: readonly Evidence[]): string[] {
  return evidence.flatMap(({ auditID, time, verb, actor }) => {
    const what = layout.style.dim(`${formatTime(time).slice(11)} ${verb} by ${actors[actor]?.manager}`);
    const line = fold(`${auditID}  ${what}`, layout.rowWidth);
    return line.length === 1 ? line : [auditID, ...hang('  ', fold(what, layout.rowWidth - 2))];
  });
}
