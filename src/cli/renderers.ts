import type { Report } from '../incident/report.js';

/** The values of `analyze --format`. Each returns a whole document, and loads its code only when chosen. */
export const RENDERERS = {
  json: async (report) => `${JSON.stringify(report, null, 2)}\n`,
  markdown: async (report) => (await import('../report/markdown/report.js')).renderMarkdown(report),
  html: async (report) => (await import('../report/html/page.js')).renderHtml(report),
} satisfies Record<string, (report: Report) => Promise<string>>;
