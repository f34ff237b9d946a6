import type { Logger } from 'pino';
import { MINUTE } from '../base/time.js';
import type { SourceStatus } from '../model/source-status.js';

/** Logs a source's changes of state at once, and its losses once a minute at most. */
export class HealthLog {
  #reported: SourceStatus;
  #reportedAt = 0;

  constructor(
    private readonly log: Logger,
    private previous: SourceStatus,
  ) {
    this.#reported = previous;
  }

  update(status: SourceStatus, now: number): void {
    const { state, lastDataAt } = status;
    if (state === 'no-data' && this.previous.state !== state) this.log.warn({ lastDataAt }, 'the source has no data');
    else if (state === 'dropping' && this.previous.state !== state)
      this.log.warn('the source drops most of its writes');
    else if (state !== this.previous.state && state !== 'failing') this.log.info({ state }, 'the source changed state');
    for (const { name, silent, latestWrite } of status.clusters) {
      const wasSilent = this.previous.clusters.some((cluster) => cluster.name === name && cluster.silent);
      if (silent && !wasSilent) this.log.warn({ cluster: name, latestWrite }, 'a cluster has no data');
    }
    this.previous = status;
    if (now - this.#reportedAt >= MINUTE) this.#reportLosses(status, now);
  }

  #reportLosses(status: SourceStatus, now: number): void {
    const late = status.late - this.#reported.late;
    const skipped = Object.entries(status.skipped)
      .map(([reason, count]) => [reason, count - (this.#reported.skipped[reason] ?? 0)])
      .filter(([, count]) => count !== 0);
    if (late > 0) this.log.warn({ late }, 'writes came too late; if this goes on, raise the lateness');
    if (skipped.length > 0) this.log.warn({ skipped: Object.fromEntries(skipped) }, 'input was skipped');
    if (late > 0 || skipped.length > 0) [this.#reported, this.#reportedAt] = [status, now];
  }
}
