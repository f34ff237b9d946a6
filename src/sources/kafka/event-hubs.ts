import { UsageError } from '../../base/errors.js';
import { readSecret, type Secret } from '../../base/secret.js';
import type { AksSettings, KafkaSettings } from './settings.js';

const KAFKA_PORT = 9093;
const DEFAULT_SECRET = { env: 'EVENTHUB_CONNECTION_STRING' };

type Endpoint = Pick<KafkaSettings, 'brokers' | 'sasl'> & { entityPath?: string };

/** No message here may quote the string: it holds the key. */
function fromConnectionString(secret: Secret): Endpoint {
  const text = readSecret(secret);
  const part = (name: string): string | undefined =>
    new RegExp(`(?:^|;)\\s*${name}=([^;]+)`, 'i').exec(text)?.[1]?.trim();
  if (part('SharedAccessSignature')) {
    throw new UsageError("Event Hubs' Kafka endpoint refuses generated signatures. Use a policy's connection string.");
  }
  const [, host, port = KAFKA_PORT] = /^sb:\/\/([\w.-]+)(?::(\d+))?\/?$/i.exec(part('Endpoint') ?? '') ?? [];
  if (!host || !part('SharedAccessKey')) {
    throw new UsageError(
      'the connection string should read Endpoint=sb://NAMESPACE.servicebus.windows.net/;SharedAccessKeyName=…;' +
        'SharedAccessKey=…, with no quotes inside the value. In a shell, quote it: an unquoted ";" ends it.',
    );
  }
  const sasl = { mechanism: 'plain', username: '$ConnectionString', password: secret } as const;
  return { brokers: [`${host}:${port}`], sasl, entityPath: part('EntityPath') };
}

function fromNamespace(namespace: string): Endpoint {
  const host = namespace.includes('.') ? namespace : `${namespace}.servicebus.windows.net`;
  return { brokers: [`${host}:${KAFKA_PORT}`], sasl: { mechanism: 'azure-entra' } };
}

/** An event hub as the Kafka topic that it also is. */
export function eventHubAsKafka({ connectionString, namespace, eventHub, ...common }: AksSettings): KafkaSettings {
  const { entityPath, ...endpoint } = namespace
    ? fromNamespace(namespace)
    : fromConnectionString(connectionString ?? DEFAULT_SECRET);
  const topic = eventHub ?? entityPath;
  if (!topic) {
    throw new UsageError(
      'name the event hub: with --topic, with `eventHub`, or as the EntityPath of the connection string',
    );
  }
  return { ...common, ...endpoint, type: 'kafka', topic, tls: true, sessionTimeoutSeconds: 30 };
}
