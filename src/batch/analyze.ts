import { availableParallelism } from 'node:os';
import type { DetectionSettings } from '../detect/settings.js';
import { addTraffic, emptyTraffic, summarise } from '../detect/traffic.js';
import { loadHashKey } from '../ingest/audit/hash-key.js';
import type { Secrecy } from '../ingest/audit/redact.js';
import { Classifier } from '../ingest/formats/classifier.js';
import type { IntakeOptions } from '../ingest/intake.js';
import type { Report } from '../model/report.js';
import type { BatchSource, DigestSink } from '../sources/batch.js';
import type { Helper } from '../sources/stretches.js';
import type { Batch } from './batch-reader.js';
import { clocksOf, clustersWithGaps, notePulse } from './census.js';
import { Colleague } from './colleague.js';
import { Fetcher } from './fetcher.js';
import { buildReport, type ReportInput } from './report.js';
import { readBack } from './timeline.js';
import { WriteIndex } from './write-index.js';
import { COLUMNS, Column, cell, partition } from './write-table.js';

// Each has a heap of its own, and the reading thread can supply no more.
const MOST_WORKERS = 4;
// Fewer are examined sooner than a worker starts.
const WRITES_FOR_A_WORKER = 20_000;
// Each has V8 compile the engine anew, which keeps another core busy for about this many writes.
const WRITES_OF_A_WARM_UP = 400_000;

function workersFor(writes: number): number {
  // Where addresses are too scarce for the classifier, V8 may abort the whole process for lack of them in a worker.
  if (writes < WRITES_FOR_A_WORKER || !Classifier.shared()) return 0;
  return Math.min(MOST_WORKERS, availableParallelism() >> Number(writes < WRITES_OF_A_WARM_UP));
}

export interface AnalysisOptions extends Omit<IntakeOptions, 'hashKey'> {
  settings: DetectionSettings;
  namespace?: string | string[];
  pricePerGB?: number;
  /** Told now and then, after reading, how many of the writes have been examined. */
  onProgress?: (done: number, total: number) => void;
  /** How many bytes of writes may wait in memory. */
  memoryBytes?: number;
  /** By default, as many as the cores and the number of writes repay. */
  workers?: number;
}

export async function analyzeSource(source: BatchSource, options: AnalysisOptions): Promise<Report> {
  const secrecy = { hashKey: loadHashKey(), showValues: options.showValues };
  const team: Colleague[] = [];
  const hireFor = (writes: number): void => {
    while (team.length < (options.workers ?? workersFor(writes))) team.push(new Colleague());
  };
  const index = new WriteIndex({ ...options, ...secrecy }, options.memoryBytes, (writes) => {
    // A worker loads its code while the log is still being read.
    if (writes % WRITES_FOR_A_WORKER === 1) hireFor(writes);
  });
  const digests: DigestSink = {
    fields: index.meter.fields,
    helpers(): Helper[] {
      hireFor(WRITES_FOR_A_WORKER);
      return team.map((one) => one.digest.bind(one));
    },
    adopt: (digest, linesBefore) => index.adopt(digest, linesBefore),
  };
  try {
    await source({ ...index.sink, digests });
    return buildReport({ ...options, ...(await examine(index, team, secrecy, options)) });
  } finally {
    await Promise.all(team.map((one) => one.dismiss()));
    index.close();
  }
}

/** Only the writes themselves tell whether a gap is a wrong clock's, so a cluster that has one is read twice. */
function readClocks({ census, table, rows }: WriteIndex, secrecy: Secrecy): Map<string, number> {
  const doubtful = new Set<unknown>(clustersWithGaps(census));
  const isDoubtful = (row: number): boolean => doubtful.has(table.clusters[cell(table.cells, row, Column.Shard)]);
  if (doubtful.size > 0) readBack(table, rows.filter(isDoubtful), secrecy, (write) => notePulse(census, write));
  return clocksOf(census);
}

async function examine(
  index: WriteIndex,
  team: readonly Colleague[],
  secrecy: Secrecy,
  { settings, onProgress }: AnalysisOptions,
): Promise<ReportInput> {
  const { table, rows, census } = index;
  const clocks = readClocks(index, secrecy);
  const job = { clusters: table.clusters, secrecy, settings, clocks };
  const partitions = partition(table.cells, rows);
  let done = 0;
  /** Whoever asks first gets the next partition. */
  function* batches(): Generator<Batch> {
    const fetcher = new Fetcher(table);
    for (let next = partitions.shift(); next; next = partitions.shift()) {
      for (const batch of fetcher.batches(next)) {
        onProgress?.(done, rows.length);
        done += batch.cells.length / COLUMNS;
        yield batch;
      }
    }
  }
  // With workers, this thread need not load the engine.
  const [first = await import('./examiner.js'), ...others] = team;
  const results = (await Promise.all([first, ...others].map((one) => one.examine(job, batches())))).flat();
  index.settle(results.flatMap(({ damage }) => damage));
  const minutes = results.flatMap((found) => found.minutes);
  results.push(await first.judgeActors(job, minutes));
  const traffic = emptyTraffic();
  for (const result of results) addTraffic(traffic, result.traffic);
  return {
    counts: index.intake.counts,
    spending: index.meter.spending,
    census,
    stats: summarise(traffic, [...clocks.keys()]),
    incidents: results.flatMap(({ incidents }) => incidents),
  };
}
