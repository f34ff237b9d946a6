import { once } from 'node:events';
import { UsageError } from '../base/errors.js';
import { SECOND } from '../base/time.js';
import { KafkaRefusal } from '../kafka/client.js';
import type { FleetSettings } from '../live/fleet-settings.js';
import { Attempts, supervise } from '../live/supervisor.js';
import type { TailOptions } from '../live/tail.js';
import { rest } from '../sources/live.js';
import type { FleetBroker } from './broker.js';
import { connectFleet } from './kafkajs/client.js';

const PARTING_PATIENCE = 10 * SECOND;

/** A role's connection to the fleet's brokers. */
export class Link extends Attempts {
  constructor(
    private readonly fleet: FleetSettings,
    private readonly options: TailOptions,
  ) {
    super({ name: 'fleet' });
  }

  /**
   * Runs `work` until `signal` aborts, on a new connection after each failure. Rejects only with a `UsageError`.
   * The signal that `work` gets also aborts when its connection is given up.
   */
  keep(work: (broker: FleetBroker, signal: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    const attempt = async (): Promise<void> => {
      const broker = await connectFleet(this.fleet);
      const ended = new AbortController();
      const working = broker.prepareTopics().then(() => work(broker, AbortSignal.any([signal, ended.signal])));
      try {
        // A request cannot be interrupted, and must not hold up a shutdown for long.
        if (!signal.aborted) await Promise.race([working, once(signal, 'abort', { signal: ended.signal })]);
        await Promise.race([working, rest(this.isReady ? PARTING_PATIENCE : 0, ended.signal)]);
      } catch (error) {
        throw error instanceof KafkaRefusal && !this.hasWorked ? new UsageError(error.message) : error;
      } finally {
        ended.abort();
        await broker.close();
      }
    };
    return supervise(attempt, { ...this.options, complaint: "cannot use the fleet's brokers", monitor: this, signal });
  }
}
