import type { Report } from '../model/report.js';
import { renderJson, terminalOptions } from '../report/terminal.js';

/** The values of `analyze --format`. Each returns a whole document, and loads its code only when chosen. */
export const RENDERERS = {
  text: async (report) => (await import('../report/text.js')).renderText(report, terminalOptions()),
  json: async (report) => renderJson(report),
  markdown: async (report) => (await import('../report/markdown/report.js')).renderMarkdown(report),
  html: async (report) => (await import('../report/html/page.js')).renderHtml(report),
} satisfies Record<string, (report: Report) => Promise<string>>;
