export { UsageError } from './errors.js';
export type { Incident } from './incident/incident.js';
export type { Report } from './incident/report.js';
export { type AnalyzeOptions, analyze } from './pipeline/analyze-files.js';
