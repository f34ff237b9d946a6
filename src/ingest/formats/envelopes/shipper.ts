import { asText, dig, type JsonObject, membersOf } from '../../../kubernetes/json.js';
import { readTime } from '../dates.js';
import type { Envelope } from './envelope.js';

const EVENT_COLUMNS = ['message', 'log', 'line'];

/** The cluster that a log shipper noted, beside the event's text or among the event's own fields. */
export function shippedFrom(value: JsonObject): string | undefined {
  return (
    asText(value.cluster) ??
    asText(value.cluster_name) ??
    asText(membersOf(value.labels).cluster) ??
    asText(membersOf(membersOf(value.orchestrator).cluster).name) ??
    asText(membersOf(value.openshift).cluster_id)
  );
}

/** One log line with its time: a CloudWatch log event, or a record of Fluent Bit, Vector, Filebeat or Loki. */
export const shippedLine: Envelope = {
  columns: EVENT_COLUMNS,
  open(value, row) {
    const line = dig(value, 'kubernetes', 'audit') ?? row.get(...EVENT_COLUMNS);
    if (line === undefined) return undefined;
    const envelopeTime = readTime(row.get('timestamp', '@timestamp', 'date', 'time'));
    return [{ value: line, cluster: shippedFrom(value), envelopeTime }];
  },
};
