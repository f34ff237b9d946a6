import { isUtf8 } from 'node:buffer';
import { WHOLE_LINE_BYTES } from '../../ingest/formats/lines.js';
import { NativeLines } from '../../ingest/formats/native-lines.js';
import { Intake, type IntakeCounts, type IntakeOptions } from '../../ingest/intake.js';
import { parseJson } from '../../kubernetes/json.js';
import { LineKind } from '../../wasm/protocol.js';
import { type Census, countAt, emptyCensus } from '../census.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import { partitionOf } from './partition.js';
import { type WriteIndex, WriteIndexer } from './write-index.js';

// The first is small enough to stay in the processor's cache. The others are for long lines.
const READ_SIZES = [128 << 10, 512 << 10, WHOLE_LINE_BYTES];
const LINE_FEED = 0x0a;

export interface ScanJob {
  files: LineFile[];
  intake: IntakeOptions;
  /** Each owns the lines that start in it. */
  ranges: { file: number; from: number; to: number }[];
  /** Beyond this many bytes of odd lines, the scan is given up. */
  mostOddBytes: number;
}

/** A line that is left to the general decoder. */
export interface OddLine {
  /** Counted from 0 in its range. */
  number: number;
  offset: number;
  length: number;
}

interface ScannedRange {
  lines: number;
  odd: OddLine[];
}

export interface ScanResult {
  /** Of all but the indexed writes and the odd lines. */
  counts: IntakeCounts;
  index: WriteIndex;
  census: Census;
  /** By position in the job. */
  ranges: Map<number, ScannedRange>;
}

/** The first pass: counts the reads, and notes where each write is. Undefined when the files do not suit it. */
export function scan(job: ScanJob, tasks: Iterable<number>): ScanResult | undefined {
  const native = NativeLines.shared();
  if (!native) return undefined;
  const scanner = new Scanner(job, native);
  for (const task of tasks) if (!scanner.scanRange(task)) return undefined;
  return scanner.result();
}

class Scanner {
  readonly #intake: Intake;
  readonly #indexer = new WriteIndexer();
  readonly #census = emptyCensus();
  readonly #ranges: ScanResult['ranges'] = new Map();
  #oddBytes = 0;

  constructor(
    private readonly job: ScanJob,
    private readonly native: NativeLines,
  ) {
    this.#intake = new Intake(job.intake);
  }

  scanRange(task: number): boolean {
    const { file, from, to } = this.job.ranges[task] as ScanJob['ranges'][number];
    const range: ScannedRange = { lines: 0, odd: [] };
    this.#ranges.set(task, range);
    for (let position = Math.max(0, from - 1); position < to; ) {
      const filled = this.#readWholeLines(file, position);
      if (filled === undefined || this.#oddBytes > this.job.mostOddBytes) return false;
      const start = position < from ? this.native.input.indexOf(LINE_FEED) + 1 : 0;
      this.#scanLines(start, Math.min(filled, to - position), range, file, position);
      position += filled;
    }
    return true;
  }

  result(): ScanResult {
    return { counts: this.#intake.counts, index: this.#indexer.finish(), census: this.#census, ranges: this.#ranges };
  }

  /** The lines that start from `first` and before `limit` in the input, which was read at `position`. */
  #scanLines(first: number, limit: number, range: ScannedRange, file: number, position: number): void {
    const native = this.native;
    const intake = this.#intake;
    for (let next = first; next < limit; range.lines++) {
      // The general decoder gets a file's first line, from which it tells the file's syntax.
      const isFirst = position + next === 0;
      const kind = native.skipPassive(next, limit, isFirst ? Number.POSITIVE_INFINITY : intake.since, intake.until);
      const { skipped, start } = native;
      intake.countPassive(skipped);
      range.lines += skipped.events;
      if (start >= limit) return;
      next = native.lineFeed + 1;
      if (isFirst || !this.#takeLine(kind, start, file, position + start)) {
        range.odd.push({ number: range.lines, offset: position + start, length: next - start });
        this.#oddBytes += next - start;
      }
    }
  }

  /** How many bytes they take. Undefined at a line that is too long, or if the file has shrunk. */
  #readWholeLines(file: number, position: number): number | undefined {
    const source = this.job.files[file] as LineFile;
    const { input } = this.native;
    for (const bytes of READ_SIZES) {
      const read = readAt(source, input, position, bytes);
      const end = read > 0 ? input.lastIndexOf(LINE_FEED, read - 1) + 1 : 0;
      if (end > 0) return end;
      if (position + read === source.size) return input.writeUInt8(LINE_FEED, read);
    }
    return undefined;
  }

  /** False for an odd line. */
  #takeLine(kind: LineKind, start: number, file: number, offset: number): boolean {
    const intake = this.#intake;
    const native = this.native;
    if (kind === LineKind.Unknown) return this.#takeParsed(native.input.subarray(start, native.lineFeed), file, offset);
    const { time, end } = native;
    if (kind === LineKind.Write && intake.covers(time))
      this.#index(intake.cluster, native.namespace, time, file, offset, end - start);
    else intake.count(kind === LineKind.Write, time, end - start);
    return true;
  }

  #takeParsed(line: Buffer, file: number, offset: number): boolean {
    const json = line.toString().trimEnd();
    if (json === '') return true;
    const bytes = Buffer.byteLength(json);
    const record = json.startsWith('{"') && isUtf8(line) ? soleRecord(parseJson(json), bytes) : undefined;
    if (!record) return false;
    const place = this.#intake.place(record);
    if (place) this.#index(place.object.cluster, place.object.namespace, place.time, file, offset, bytes);
    else this.#intake.accept(record);
    return true;
  }

  #index(cluster: string, namespace: string, time: number, file: number, offset: number, length: number): void {
    this.#indexer.add(partitionOf({ cluster, namespace }), time, file, offset, length);
    countAt(this.#census, cluster, namespace, time);
  }
}
