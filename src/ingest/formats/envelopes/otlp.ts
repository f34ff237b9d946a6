import { dig, type JsonObject, objectsAt, textAt } from '../../../kubernetes/json.js';
import { readTime } from '../dates.js';
import type { Envelope } from './envelope.js';

function clusterOf(resourceLog: JsonObject): string | undefined {
  const attributes = objectsAt(resourceLog, 'resource', 'attributes');
  const attribute = (name: string): string | undefined =>
    textAt(attributes.find(({ key }) => key === name)?.value, 'stringValue');
  return attribute('k8s.cluster.name') ?? attribute('openshift.cluster.uid');
}

/** OpenTelemetry logs in JSON, with the event's text as each record's body. */
export const otlp: Envelope = {
  lists: ['resourceLogs', 'scopeLogs', 'logRecords'],
  open(value) {
    if (!Array.isArray(value.resourceLogs)) return undefined;
    return objectsAt(value, 'resourceLogs').flatMap((resourceLog) => {
      const cluster = clusterOf(resourceLog);
      const records = objectsAt(resourceLog, 'scopeLogs').flatMap((scope) => objectsAt(scope, 'logRecords'));
      return records.map((record) => ({
        value: dig(record, 'body', 'stringValue') ?? null,
        cluster,
        envelopeTime: readTime(record.timeUnixNano) ?? readTime(record.observedTimeUnixNano),
      }));
    });
  },
};
