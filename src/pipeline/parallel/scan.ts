import { isUtf8 } from 'node:buffer';
import { WHOLE_LINE_BYTES } from '../../formats/lines.js';
import { NativeLines } from '../../formats/native-lines.js';
import { parseJson } from '../../kubernetes/json.js';
import { Intake, type IntakeCounts, type IntakeOptions } from '../intake.js';
import { type LineFile, readAt, soleRecord } from './line-file.js';
import { partitionOf } from './partition.js';
import { type WriteIndex, WriteIndexer } from './write-index.js';

// Small enough for its text to stay in the processor's cache and in V8's young generation.
const BLOCK_BYTES = 120 << 10;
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

export interface ScanResult {
  /** Of all but the indexed writes and the odd lines. */
  counts: IntakeCounts;
  index: WriteIndex;
  /** The time of each cluster's latest write. */
  clocks: Map<string, number>;
  /** By position in the job. */
  ranges: Map<number, { lines: number; odd: OddLine[] }>;
}

/** The first pass: counts the reads, and notes where each write is. Undefined when the files do not suit it. */
export function scan(job: ScanJob, tasks: Iterable<number>): ScanResult | undefined {
  const scanner = new Scanner(job);
  for (const task of tasks) if (!scanner.scanRange(task)) return undefined;
  return scanner.result();
}

class Scanner {
  readonly #job: ScanJob;
  readonly #intake: Intake;
  readonly #indexer = new WriteIndexer();
  readonly #clocks = new Map<string, number>();
  readonly #ranges: ScanResult['ranges'] = new Map();
  readonly #buffer = Buffer.allocUnsafeSlow(WHOLE_LINE_BYTES);
  #oddBytes = 0;

  constructor(job: ScanJob) {
    this.#job = job;
    this.#intake = new Intake(job.intake);
  }

  scanRange(task: number): boolean {
    const { file, from, to } = this.#job.ranges[task] as ScanJob['ranges'][number];
    const range = { lines: 0, odd: [] as OddLine[] };
    this.#ranges.set(task, range);
    for (let position = Math.max(0, from - 1); position < to; ) {
      const text = this.#wholeLines(file, position);
      if (text === undefined || this.#oddBytes > this.#job.mostOddBytes) return false;
      const native = new NativeLines(text);
      let start = position < from ? text.indexOf('\n') + 1 : 0;
      for (; start < text.length && position + start < to; range.lines++) {
        const lineFeed = text.indexOf('\n', start);
        const offset = position + start;
        // The general decoder gets a file's first line too, from which it tells the file's syntax.
        if (offset === 0 || !this.#takeLine(native, start, lineFeed, file, offset)) {
          range.odd.push({ number: range.lines, offset, length: lineFeed + 1 - start });
          this.#oddBytes += lineFeed + 1 - start;
        }
        start = lineFeed + 1;
      }
      position += text.length;
    }
    return true;
  }

  result(): ScanResult {
    return { counts: this.#intake.counts, index: this.#indexer.finish(), clocks: this.#clocks, ranges: this.#ranges };
  }

  /** Undefined at a line that is too long, or if the file has shrunk. */
  #wholeLines(file: number, position: number): string | undefined {
    const source = this.#job.files[file] as LineFile;
    for (const bytes of [BLOCK_BYTES, 4 * BLOCK_BYTES, WHOLE_LINE_BYTES]) {
      const read = readAt(source, this.#buffer, position, bytes);
      const end = this.#buffer.subarray(0, read).lastIndexOf(LINE_FEED) + 1;
      if (end > 0) return this.#buffer.toString('latin1', 0, end);
      if (position + read === source.size) return `${this.#buffer.toString('latin1', 0, read)}\n`;
    }
    return undefined;
  }

  /** False for an odd line. */
  #takeLine(native: NativeLines, start: number, lineFeed: number, file: number, offset: number): boolean {
    const intake = this.#intake;
    const kind = native.recognise(start, lineFeed);
    if (kind === undefined || (kind === 'write' && native.resource === 'namespaces'))
      return this.#takeParsed(this.#buffer.subarray(start, lineFeed), file, offset);
    const { time, namespace, end } = native;
    if (kind === 'write' && intake.covers(time))
      this.#index(intake.cluster, namespace, time, file, offset, end - start);
    else intake.count(kind === 'write', time, end - start);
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
    if (time > (this.#clocks.get(cluster) ?? 0)) this.#clocks.set(cluster, time);
  }
}
