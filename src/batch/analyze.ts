import type { DetectionSettings } from '../detect/settings.js';
import { createEngine } from '../diagnose/engine.js';
import { loadHashKey } from '../ingest/audit/hash-key.js';
import type { Report } from '../model/report.js';
import type { Write } from '../model/write.js';
import type { BatchSource } from '../sources/batch.js';
import { type Census, emptyCensus, findHorizons } from './census.js';
import { PARALLEL_LIMITS, ParallelAnalysis, type ParallelLimits } from './parallel/analysis.js';
import { buildReport, type ReportInput } from './report.js';
import { readTimeline, type TimelineOptions } from './timeline.js';

export interface AnalysisOptions extends Omit<TimelineOptions, 'hashKey' | 'keep'> {
  settings: DetectionSettings;
  namespace?: string | string[];
  pricePerGB?: number;
  limits?: ParallelLimits;
}

export async function analyzeSource(source: BatchSource, options: AnalysisOptions): Promise<Report> {
  const { cluster, since, until, showValues, limits = PARALLEL_LIMITS } = options;
  const intake = { cluster, since, until, showValues, hashKey: loadHashKey() };
  const parallel = new ParallelAnalysis(intake, limits);
  const offering: BatchSource = (sink) => source({ ...sink, takeFiles: (...offer) => parallel.scan(...offer) });
  const found =
    (await examine(offering, { ...options, ...intake }, parallel).finally(() => parallel.close())) ??
    (await examine(source, { ...options, ...intake }));
  return buildReport({ ...options, ...(found as ReportInput) });
}

/** Undefined only when `parallel` took files that it then could not finish. */
async function examine(
  source: BatchSource,
  options: AnalysisOptions & TimelineOptions,
  parallel?: ParallelAnalysis,
): Promise<ReportInput | undefined> {
  const engine = createEngine(options.settings);
  const remaining: Write[] = [];
  let census = emptyCensus();
  const onRead = (writes: number, counted: Census): void => {
    census = counted;
    for (const { cluster, time } of findHorizons(census)) engine.stopClockAt(cluster, time);
    options.onRead?.(writes + (parallel?.indexedWrites ?? 0), census);
  };
  const counts = await readTimeline(source, { ...options, onRead }, (write) =>
    parallel?.hasTakenFiles ? remaining.push(write) : engine.push(write),
  );
  if (parallel?.hasTakenFiles) return parallel.detect(remaining, counts, census, options.settings, options.onProgress);
  engine.flush();
  return { counts, census, incidents: engine.takeUpdates().incidents, stats: engine.stats() };
}
