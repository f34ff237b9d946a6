import type { Report } from '../incident/report.js';
import { describeObject } from '../kubernetes/identity.js';
import { plural } from './numbers.js';
import { safeText, type TerminalOptions } from './terminal.js';

/** The whole report for a terminal, ending in a newline. */
export function renderText(report: Report, _options: TerminalOptions): string {
  const lines = report.incidents.map(
    ({ severity, kind, object, summary }) => `${severity} ${kind} ${describeObject(object)}: ${summary}`,
  );
  return `${[plural(lines.length, 'incident'), ...lines].map(safeText).join('\n')}\n`;
}
