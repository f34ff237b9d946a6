import { Answer, LineKind } from '../../wasm/protocol.js';
import { LineKernel } from './line-kernel.js';

const LINE_FEED = 0x0a;

export interface EventRun {
  events: number;
  bytes: number;
  /** The earliest and the latest time. */
  from: number;
  to: number;
}

/** Tells, without parsing, what counting and sorting need from a line in the API server's own spelling. */
export class NativeLines {
  static #shared: { lines: NativeLines | undefined } | undefined;
  /** Put whole lines here, each with its line feed. */
  readonly input: Buffer;

  /** One for the thread, so nothing in it outlasts an `await`. Undefined without a kernel. */
  static shared(): NativeLines | undefined {
    if (!NativeLines.#shared) {
      const kernel = LineKernel.open();
      NativeLines.#shared = { lines: kernel && new NativeLines(kernel) };
    }
    return NativeLines.#shared.lines;
  }

  private constructor(private readonly kernel: LineKernel) {
    this.input = kernel.input;
  }

  /**
   * Passes over the lines from `start` that are passive events between two times, and recognises the next, unless
   * that would start at or after `limit`. The getters then describe both.
   */
  skipPassive(start: number, limit: number, since: number, until: number): LineKind {
    return this.kernel.call.skipPassive(start, limit, since, until);
  }

  /** For one line without its line feed. */
  recogniseCopyOf(line: Buffer): LineKind {
    this.input.set(line);
    this.input[line.length] = LINE_FEED;
    const kind = this.kernel.call.recognise(0);
    return this.lineFeed === line.length ? kind : LineKind.Unknown;
  }

  get skipped(): EventRun {
    const kernel = this.kernel;
    return {
      events: kernel.integer(Answer.Skipped),
      bytes: kernel.integer(Answer.SkippedBytes),
      from: kernel.time(Answer.Earliest),
      to: kernel.time(Answer.Latest),
    };
  }

  get start(): number {
    return this.kernel.integer(Answer.LineStart);
  }

  get lineFeed(): number {
    return this.kernel.integer(Answer.LineFeed);
  }

  /** Before a carriage return. */
  get end(): number {
    return this.kernel.integer(Answer.LineEnd);
  }

  get time(): number {
    return this.kernel.time(Answer.Time);
  }

  /** Of a write. */
  get namespace(): string {
    return this.kernel.text(Answer.Namespace);
  }
}
