import { formatBytes, formatCount, formatTimeRange, plural } from '../../base/numbers.js';
import { formatDuration, SECOND } from '../../base/time.js';
import { describeObject } from '../../kubernetes/identity.js';
import type { Evidence, Incident } from '../../model/incident.js';
import { describeOutcome } from '../evidence.js';
import {
  actorsMarkdown,
  fieldsMarkdown,
  fixesMarkdown,
  notesMarkdown,
  titleMarkdown,
  verdictMarkdown,
} from './diagnosis.js';
import { blocks, codeSpan, escapeMarkdown, list, section, table } from './syntax.js';

const WRITES_SHOWN = 10;
const OBJECTS_SHOWN = 20;

function impact({ writes, firstSeen, lastSeen, periodSeconds, status, effects, cost }: Incident): string {
  const rhythm = periodSeconds === null ? '' : `, one round every ${formatDuration(periodSeconds * SECOND)}`;
  const state = status === 'open' ? 'It had not ended when the log did.' : 'It has since ended.';
  const { storedWrites, logBytes } = cost.perDay;
  const perDay = `${status === 'open' ? 'A day at this rate' : 'While it lasted, a day'}: ${plural(storedWrites, 'stored write')} and ${formatBytes(logBytes)} of audit log`;
  return list([
    `${plural(writes, 'write')}, ${formatTimeRange(firstSeen, lastSeen)}${rhythm}. ${state}`,
    ...effects.map(({ text }) => escapeMarkdown(text)),
    ...(logBytes > 0 ? [perDay] : []),
  ]);
}

function latestWrites({ evidence, actors, writes }: Incident): string {
  const shown = evidence.slice(-WRITES_SHOWN);
  if (shown.length === 0) return '';
  const row = (write: Evidence): string[] => [
    write.time,
    escapeMarkdown(actors[write.actor]?.name ?? ''),
    escapeMarkdown(`${write.verb}: ${describeOutcome(write)}`),
    codeSpan(write.auditID),
  ];
  return blocks(
    shown.length < writes && `The latest ${shown.length} of ${formatCount(writes)} writes:`,
    table(['Time', 'Actor', 'Write', 'Audit ID'], shown.map(row)),
  );
}

function otherObjects(worst: Incident, others: readonly Incident[]): string {
  const line = ({ object, writes }: Incident): string => {
    const cluster = object.cluster === worst.object.cluster ? '' : ` in cluster ${codeSpan(object.cluster)}`;
    return `${codeSpan(describeObject(object))}${cluster}: ${plural(writes, 'write')}`;
  };
  const rest = others.length - OBJECTS_SHOWN;
  return list([...others.slice(0, OBJECTS_SHOWN).map(line), ...(rest > 0 ? [`and ${formatCount(rest)} more`] : [])]);
}

/** A group, told by its first incident, for a reader who has neither the log nor kubeflap. */
export function bugReport([worst, ...others]: readonly [Incident, ...Incident[]]): string {
  return section(
    2,
    titleMarkdown(worst),
    `${verdictMarkdown(worst)} · cluster ${codeSpan(worst.object.cluster)}`,
    escapeMarkdown(worst.summary),
    notesMarkdown(worst),
    section(3, 'Who', actorsMarkdown(worst)),
    section(3, worst.fields.length === 1 ? 'Field' : 'Fields', fieldsMarkdown(worst)),
    section(3, 'Impact', impact(worst)),
    section(3, 'Also affected', otherObjects(worst, others)),
    section(3, 'Evidence', latestWrites(worst)),
    section(3, 'What ends it', fixesMarkdown(worst.fixes)),
    `Found by kubeflap in the Kubernetes audit log, as incident ${codeSpan(worst.id)}.`,
  );
}
