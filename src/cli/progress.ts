import { SingleBar } from 'cli-progress';

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

/** Shows how much has been read on standard error, if that is a terminal. */
export class Progress {
  #bar: SingleBar | undefined;

  update(read: number, total: number | undefined): void {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
    const amount = total ? `${megabytes(read)} of ${megabytes(total)}` : megabytes(read);
    if (!this.#bar) {
      const format = total ? 'Reading [{bar}] {percentage}%  {amount}' : 'Reading {amount}';
      // With `linewrap` off, Ctrl-C would leave the terminal unable to wrap lines.
      this.#bar = new SingleBar({ format, stream: process.stderr, barsize: 24, clearOnComplete: true, linewrap: true });
      this.#bar.start(total ?? 1, read, { amount });
    }
    this.#bar.update(read, { amount });
  }

  /** The next update draws it again. */
  clear(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}
