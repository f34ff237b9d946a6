import type { Bill, BillLine, Report, Stats } from '../../incident/report.js';
import { formatDuration } from '../../time.js';
import { formatBytes, formatCount, formatMoney, formatShare, formatTimeRange, plural } from '../numbers.js';
import { type Layout, spaced } from './layout.js';

const MAX_LISTED = 5;

/** What was read, and over what time. */
export function readSentence({ events, writes, logBytes, from, to, clusters }: Stats): string {
  const amount = `Read ${plural(events, 'event')} (${plural(writes, 'write')}, ${formatBytes(logBytes)})`;
  if (from === null || to === null) return `${amount}.`;
  const where = clusters.length > 1 ? plural(clusters.length, 'cluster') : `cluster ${clusters[0]}`;
  const span = formatDuration(Date.parse(to) - Date.parse(from));
  return `${amount} covering ${span}${clusters.length ? ` of ${where}` : ''}, ${formatTimeRange(from, to)}.`;
}

/** The bill, and all that the report leaves out or could not see. */
export function coverageLines(layout: Layout, { stats, bill, blindSpots }: Report): string[] {
  if (!stats) return [];
  const rule = blindSpots?.auditPolicyRule;
  const advice = 'On a self-managed API server, put this rule first in the audit policy to log them:';
  return spaced([
    [
      ...layout.row('Bill', bill?.groups.length ? billSentences(bill) : []),
      ...layout.row('Skipped', counts(stats.skipped)),
      ...layout.row(
        'Ignored',
        counts(stats.ignored).map((list) => `writes, by rule: ${list}`),
      ),
      ...layout.row(
        'Repeats',
        stats.duplicates ? [`${plural(stats.duplicates, 'write')} seen again, counted once`] : [],
      ),
      ...layout.row('Evicted', stats.evicted ? [evictionSentence(stats.evicted)] : []),
      ...layout.row('Bodies', [blindSpots?.text ?? bodySentence(stats), ...(rule ? [advice] : [])].filter(Boolean)),
    ],
    rule ? layout.code(rule) : [],
  ]);
}

function billSentences({ groups, unexplained }: Bill): string[] {
  const total = (amount: (line: BillLine) => number): number => groups.reduce((sum, line) => sum + amount(line), 0);
  const explained: BillLine = {
    logBytes: total((line) => line.logBytes),
    logShare: total((line) => line.logShare),
    storedWrites: total((line) => line.storedWrites),
    storedWriteShare: total((line) => line.storedWriteShare),
    pricePerMonth: groups[0]?.pricePerMonth === undefined ? undefined : total((line) => line.pricePerMonth ?? 0),
  };
  const sentence = (line: BillLine): string =>
    `${formatShare(line.logShare)} of the log (${formatBytes(line.logBytes)}), ` +
    `${formatShare(line.storedWriteShare)} of stored writes` +
    (line.pricePerMonth === undefined ? '' : `, ${formatMoney(line.pricePerMonth)} a month`);
  return [`Incidents:   ${sentence(explained)}`, `Unexplained: ${sentence(unexplained)}`];
}

function counts(byName: Record<string, number>): string[] {
  const entries = Object.entries(byName)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a);
  const listed = entries.slice(0, MAX_LISTED).map(([name, count]) => `${formatCount(count)} ${name}`);
  const rest = entries.slice(MAX_LISTED).reduce((sum, [, count]) => sum + count, 0);
  return entries.length ? [[...listed, ...(rest ? [`${formatCount(rest)} other`] : [])].join(', ')] : [];
}

function evictionSentence(evicted: number): string {
  return `${plural(evicted, 'idle object')}, which can hide a slow fight. Raise maxObjects in --config.`;
}

function bodySentence({ bodies: { examined, missing } }: Stats): string {
  if (examined === 0) return '';
  return missing ? `${formatShare(missing / examined)} of writes had no body.` : 'Every write examined had a body.';
}
