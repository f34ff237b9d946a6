import * as z from 'zod';
import { Secret } from '../../pipeline/secret.js';
import { sourceKeys } from '../settings.js';

const Broker = z.string().regex(/^[\w.-]+:([1-9]\d{0,3}|[1-5]\d{4}|6[0-5]\d{3})$/, 'expected HOST:PORT');
const Topic = z.string().regex(/^[\w.-]{1,249}$/, 'a topic has only letters, digits, ".", "_" and "-"');
const Group = z.string().min(1).max(256).optional().describe('The consumer group. By default, kubeflap.TOPIC.');

const Tls = z
  .strictObject({
    ca: Secret.optional().describe("PEM. By default, Node's own authorities."),
    cert: Secret.optional().describe('PEM, for mutual TLS.'),
    key: Secret.optional(),
  })
  .refine(({ cert, key }) => !cert === !key, 'mutual TLS needs both `cert` and `key`');

const Sasl = z.discriminatedUnion('mechanism', [
  z.strictObject({
    mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']),
    username: z.union([z.string().min(1), Secret]),
    password: Secret,
  }),
  z.strictObject({
    mechanism: z.literal('oauthbearer'),
    token: Secret.describe('Read again at each sign-in, so a file may be renewed.'),
  }),
  z.strictObject({
    mechanism: z.literal('aws-msk-iam'),
    region: z.string().min(1),
    roleArn: z.string().min(1).optional(),
  }),
  z.strictObject({ mechanism: z.literal('azure-entra') }),
]);
export type Sasl = z.infer<typeof Sasl>;

export const KafkaSettings = z
  .strictObject({
    type: z.literal('kafka'),
    brokers: z.array(Broker).min(1),
    topic: Topic,
    group: Group,
    tls: z.union([z.boolean(), Tls]).default(false),
    sasl: Sasl.optional(),
    sessionTimeoutSeconds: z
      .number()
      .min(1)
      .max(300)
      .default(10)
      .describe('After a crash, a restart waits this long for the group to drop its predecessor.'),
    ...sourceKeys({ lateness: 30 }),
  })
  .refine(({ tls, sasl }) => tls || (sasl?.mechanism !== 'aws-msk-iam' && sasl?.mechanism !== 'azure-entra'), {
    path: ['sasl'],
    message: 'this mechanism needs `tls: true`',
  })
  .describe('Reads every partition of a Kafka topic.');
export type KafkaSettings = z.infer<typeof KafkaSettings>;

export const AksSettings = z
  .strictObject({
    type: z.literal('aks'),
    connectionString: Secret.optional().describe('By default, the variable EVENTHUB_CONNECTION_STRING.'),
    namespace: z
      .string()
      .regex(/^[A-Za-z][\w.-]*$/, "expected the namespace's name or host name")
      .optional()
      .describe('Sign in to this Event Hubs namespace with Microsoft Entra ID, instead of a connection string.'),
    eventHub: Topic.optional().describe("By default, the connection string's EntityPath."),
    group: Group,
    ...sourceKeys({ lateness: 300, silence: 900 }),
  })
  .refine(
    ({ connectionString, namespace }) => !(connectionString && namespace),
    'give `connectionString` or `namespace`, not both',
  )
  .describe('Reads the event hub that AKS diagnostic settings send to.');
export type AksSettings = z.infer<typeof AksSettings>;
