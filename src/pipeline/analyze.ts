import { loadHashKey } from '../audit/hash-key.js';
import { Engine } from '../detect/engine.js';
import type { DetectionSettings } from '../detect/settings.js';
import type { Report } from '../incident/report.js';
import type { BatchSource } from '../sources/batch.js';
import { buildReport } from './report.js';
import { readTimeline, type TimelineOptions } from './timeline.js';

export interface AnalysisOptions extends Omit<TimelineOptions, 'hashKey' | 'keep'> {
  settings: DetectionSettings;
  namespace?: string;
  pricePerGB?: number;
}

export async function analyzeSource(source: BatchSource, options: AnalysisOptions): Promise<Report> {
  const engine = new Engine(options.settings);
  const counts = await readTimeline(source, { ...options, hashKey: loadHashKey() }, (write) => engine.push(write));
  engine.flush();
  const { incidents } = engine.takeUpdates();
  return buildReport({ ...options, counts, stats: engine.stats(), incidents });
}
