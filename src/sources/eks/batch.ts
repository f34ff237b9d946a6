import { UsageError } from '../../base/errors.js';
import { MINUTE } from '../../base/time.js';
import { decodeMessage } from '../../ingest/formats/decoder.js';
import type { BatchSource } from '../batch.js';
import { EksAuditLog, type TimeRange } from './audit-log.js';
import type { EksCluster } from './settings.js';

/** A request is logged when it ends, up to a minute after the time that it counts for. */
const LOGGING_DELAY = MINUTE;

/** Fetches the writes of a range once. */
export function eksBatch(
  cluster: EksCluster,
  [since, until]: TimeRange,
  onProgress: (bytes: number) => void,
): BatchSource {
  const alias = cluster.alias ?? cluster.cluster;
  return async (sink) => {
    const log = await EksAuditLog.open(cluster);
    let bytes = 0;
    try {
      for await (const events of log.pages([since, until + LOGGING_DELAY], new AbortController().signal)) {
        for (const { message, time } of events) decodeMessage(message, sink, { cluster: alias, envelopeTime: time });
        bytes += events.reduce((sum, { message }) => sum + message.length, 0);
        onProgress(bytes);
      }
    } catch (error) {
      // Only the SDK's errors have metadata; anything else is the sink's own failure.
      const fromAws = error instanceof Error && '$metadata' in error;
      throw log.explain(error) ?? (fromAws ? new UsageError(`cannot read CloudWatch Logs: ${error.message}`) : error);
    } finally {
      log.client.destroy();
    }
    // A cluster always writes Leases, so this must not pass for a clean bill of health.
    if (bytes === 0)
      throw new UsageError(`CloudWatch has no writes of ${cluster.cluster} in that time. Is its audit log on?`);
  };
}
