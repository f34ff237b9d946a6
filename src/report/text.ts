import { plural } from '../base/numbers.js';
import { describeObject } from '../kubernetes/identity.js';
import { groupIncidents } from '../model/group.js';
import type { Incident } from '../model/incident.js';
import type { Report } from '../model/report.js';
import { examinedNothing } from './examined.js';
import { safeCopy, type TerminalOptions } from './terminal.js';
import { coverageLines, excusedLines, readSentence } from './text/coverage.js';
import { groupLines } from './text/group.js';
import { Layout, spaced } from './text/layout.js';
import { headline, listLines, overviewLines } from './text/overview.js';

/** In groups. A longer report scrolls its own opening far off the screen. */
const SHORT_REPORT = 3;

/** The whole report for a terminal, ending in a newline. */
export function renderText(untrusted: Report, options: TerminalOptions, showExcused = false): string {
  const layout = new Layout(options);
  const report = safeCopy(untrusted);
  const groups = groupIncidents(report.incidents);
  const bills = new Map(report.bill?.groups.map((line) => [line.groupId, line]));
  const clusters = report.stats?.clusters ?? report.incidents.map(({ object }) => object.cluster);
  const showCluster = new Set(clusters).size > 1;
  const ranked = groups.length > 1;
  const coverage = coverageLines(layout, report);
  return page([
    openingLines(layout, report),
    ranked ? overviewLines(layout, groups, bills) : [],
    ...groups.map((group, index) =>
      groupLines(layout, group, {
        rank: ranked ? index + 1 : undefined,
        bill: bills.get(group[0].groupId),
        showCluster,
      }),
    ),
    groups.length && coverage.length ? [...layout.heading(layout.style.bold('The whole log')), ...coverage] : coverage,
    showExcused && report.stats ? excusedLines(layout, report.stats) : [],
    groups.length > SHORT_REPORT ? closingLines(layout, report.incidents) : [],
  ]);
}

/** One incident with its actors' identities and all its evidence. */
export function renderIncident(incident: Incident, options: TerminalOptions): string {
  return page([groupLines(new Layout(options), [safeCopy(incident)], { showCluster: true, inFull: true })]);
}

/** A table with one line for each incident. */
export function renderList(untrusted: readonly Incident[], options: TerminalOptions): string {
  const layout = new Layout(options);
  const incidents = safeCopy(untrusted);
  if (incidents.length === 0) return 'No incidents.\n';
  return page([listLines(layout, incidents), layout.wrap(headline(layout, incidents))]);
}

function openingLines(layout: Layout, { incidents, stats, hidden, caveats = [] }: Report): string[] {
  const { bold, dim, green, yellow } = layout.style;
  const elsewhere = `--namespace hid ${plural(hidden ?? 0, 'incident')}. The culprit is often cluster-scoped.`;
  const nothing = hidden === undefined ? bold(green('No incidents found.')) : bold('No incidents in this namespace.');
  const empty = examinedNothing(stats) ? bold(yellow('No writes to examine.')) : nothing;
  return [
    incidents.length ? headline(layout, incidents) : empty,
    stats && dim(readSentence(stats)),
    hidden && yellow(elsewhere),
    ...caveats.map(yellow),
  ].flatMap((sentence) => (sentence ? layout.wrap(sentence) : []));
}

function closingLines(layout: Layout, incidents: readonly Incident[]): string[] {
  const worst = incidents
    .slice(0, 1)
    .map(({ kind, object }) => `Start with 1, the ${kind} on ${describeObject(object)}.`);
  return [headline(layout, incidents), ...worst].flatMap((sentence) => layout.wrap(sentence));
}

function page(blocks: readonly string[][]): string {
  return `${spaced(blocks).join('\n')}\n`;
}
