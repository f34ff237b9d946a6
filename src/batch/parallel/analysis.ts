import { closeSync, openSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { sum } from '../../base/numbers.js';
import type { DetectionSettings } from '../../detect/settings.js';
import { addTraffic, emptyTraffic, summarise } from '../../detect/traffic.js';
import { createEngine } from '../../diagnose/engine.js';
import { HEAD_BYTES } from '../../ingest/formats/decoder.js';
import { addCounts, type IntakeCounts, type IntakeOptions } from '../../ingest/intake.js';
import { parseJson } from '../../kubernetes/json.js';
import type { Write } from '../../model/write.js';
import type { Remainders } from '../../sources/batch.js';
import { explainFileError, type LogFile } from '../../sources/find-files.js';
import { addCensus, type Census, emptyCensus, mayHaveHorizon } from '../census.js';
import type { ReportInput } from '../report.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import { PARTITIONS, partitionOf } from './partition.js';
import type { ScanJob, ScanResult } from './scan.js';
import { Team } from './team.js';
import { countWrites } from './write-index.js';

const MOST_OPEN_FILES = 900;

export interface ParallelLimits {
  /** Less input than this is read sooner than a worker starts. */
  fewestBytes: number;
  /** What the general decoder reads is held in memory, so it must be little. */
  mostOddBytes: number;
  rangeBytes: number;
  threads: number;
}

export const PARALLEL_LIMITS: ParallelLimits = {
  fewestBytes: 32 << 20,
  mostOddBytes: 8 << 20,
  rangeBytes: 4 << 20,
  // Each thread has a heap of its own.
  threads: Math.min(availableParallelism(), 4),
};

/** Analyses large files that have one event on each line, in two passes on several threads. */
export class ParallelAnalysis {
  readonly #files: (LineFile & { path: string })[] = [];
  #team: Team | undefined;
  #scans: ScanResult[] | undefined;

  constructor(
    private readonly intake: IntakeOptions,
    private readonly limits: ParallelLimits,
  ) {}

  get hasTakenFiles(): boolean {
    return this.#scans !== undefined;
  }

  get indexedWrites(): number {
    return sum(this.#scans ?? [], ({ index }) => index.writes);
  }

  /** Takes over the lines that it can, if that is nearly all of the input. See `BatchSink.takeFiles`. */
  async scan(files: readonly LogFile[], onProgress: (share: number) => void): Promise<Remainders | undefined> {
    const { fewestBytes, mostOddBytes, rangeBytes, threads } = this.limits;
    const total = sum(files, ({ size }) => size ?? Number.NaN);
    const hasRepeats = new Set(files.map(({ path }) => path)).size < files.length;
    // A pipe has no size, and cannot be read twice.
    if (Number.isNaN(total) || total < fewestBytes || hasRepeats || files.length > MOST_OPEN_FILES) return undefined;
    for (const file of files) this.#openIfLines(file);
    const otherBytes = total - sum(this.#files, ({ size }) => size);
    if (otherBytes > mostOddBytes || this.#files.length === 0) return undefined;

    const ranges = this.#files.flatMap(({ size }, file) =>
      Array.from({ length: Math.ceil(size / rangeBytes) }, (_, i) => ({
        file,
        from: i * rangeBytes,
        to: Math.min(size, (i + 1) * rangeBytes),
      })),
    );
    const job: ScanJob = { files: this.#files, intake: this.intake, ranges, mostOddBytes };
    this.#team = new Team(threads);
    this.#scans = await this.#team.run('scan', job, ranges.length, (task) => onProgress(task / ranges.length));
    const scans = this.#scans;
    return scans && new Map(this.#files.map(({ path }, file) => [path, oddLinesOf(file, job, scans)]));
  }

  /**
   * `decoded`, `counts` and `decodedCensus` are what the remainders held. Undefined when the scan turns out to have
   * erred, or when it takes the writes themselves to tell a cluster's time.
   */
  async detect(
    decoded: readonly Write[],
    counts: IntakeCounts,
    decodedCensus: Census,
    settings: DetectionSettings,
    onProgress?: (done: number, total: number) => void,
  ): Promise<ReportInput | undefined> {
    const scans = this.#scans ?? [];
    const indexes = scans.map(({ index }) => index);
    const census = [decodedCensus, ...scans.map((scan) => scan.census)].reduce(addCensus, emptyCensus());
    if (mayHaveHorizon(census)) return undefined;
    const clocks = new Map<string, number>();
    for (const [cluster, minutes] of census.clusters) {
      for (const { latest } of minutes.values()) clocks.set(cluster, Math.max(latest, clocks.get(cluster) ?? 0));
    }

    const all = Array.from({ length: PARTITIONS }, (_, partition) => ({
      partition,
      size: countWrites(indexes, partition),
      decoded: [] as Write[],
    }));
    for (const write of decoded) all[partitionOf(write.object)]?.decoded.push(write);
    // With the largest first, the threads finish together.
    const partitions = all.filter((one) => one.size + one.decoded.length > 0).sort((a, b) => b.size - a.size);
    const sizes = partitions.map(({ size }) => size);
    const job = { files: this.#files, intake: this.intake, settings, indexes, clocks, partitions };
    const results = await this.#team?.run('detect', job, partitions.length, (task) =>
      onProgress?.(sum(sizes.slice(0, task), Number), sum(sizes, Number)),
    );
    if (!results) return undefined;

    // An actor spans partitions, so one more engine judges the sum of their tallies.
    const actors = createEngine(settings);
    for (const minute of results.flatMap(({ minutes }) => minutes)) actors.addMinute(minute);
    for (const [cluster, time] of clocks) actors.catchUp(cluster, time);
    const traffic = emptyTraffic();
    for (const result of [...results, actors]) addTraffic(traffic, result.traffic);
    return {
      counts: [...scans, ...results].map((result) => result.counts).reduce(addCounts, counts),
      census,
      stats: summarise(traffic, [...clocks.keys()]),
      incidents: [...results, actors.takeUpdates()].flatMap(({ incidents }) => incidents),
    };
  }

  async close(): Promise<void> {
    await this.#team?.dismiss();
    for (const { descriptor } of this.#files) closeSync(descriptor);
  }

  #openIfLines({ path, size = 0 }: LogFile): void {
    try {
      const file = { path, size, descriptor: openSync(path, 'r') };
      if (startsWithEventLine(file)) this.#files.push(file);
      else closeSync(file.descriptor);
    } catch (error) {
      throw explainFileError(path, error);
    }
  }
}

function startsWithEventLine(file: LineFile): boolean {
  const buffer = Buffer.alloc(HEAD_BYTES);
  const head = buffer.toString('utf8', 0, readAt(file, buffer, 0, HEAD_BYTES));
  const line = head.slice(0, Math.max(0, head.indexOf('\n'))).replace(/^\ufeff/, '');
  return line.startsWith('{"') && soleRecord(parseJson(line), line.length) !== undefined;
}

/** The file with the lines that were taken left blank, so that the others keep their numbers. */
function* oddLinesOf(file: number, job: ScanJob, scans: readonly ScanResult[]): Generator<Buffer> {
  const ranges = new Map(scans.flatMap((scan) => [...scan.ranges]));
  let [linesBefore, linesGiven] = [0, 0];
  for (const [task, range] of job.ranges.entries()) {
    const scanned = range.file === file ? ranges.get(task) : undefined;
    for (const { number, offset, length } of scanned?.odd ?? []) {
      const line = Buffer.alloc(length, '\n');
      readAt(job.files[file] as LineFile, line, offset, length);
      yield Buffer.concat([Buffer.alloc(linesBefore + number - linesGiven, '\n'), line]);
      linesGiven = linesBefore + number + 1;
    }
    linesBefore += scanned?.lines ?? 0;
  }
}
