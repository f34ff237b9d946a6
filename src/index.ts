export { UsageError } from './base/errors.js';
export { type AnalyzeOptions, analyze } from './batch/analyze-files.js';
export type { Incident } from './model/incident.js';
export type { Report } from './model/report.js';
