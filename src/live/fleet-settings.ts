import * as z from 'zod';
import { ConnectionSettings, SessionTimeout, tlsWhereNeeded } from '../kafka/settings.js';

const common = {
  ...ConnectionSettings.shape,
  topicPrefix: z
    .string()
    .regex(/^[\w.-]{1,200}$/, 'a topic has only letters, digits, ".", "_" and "-"')
    .default('kubeflap')
    .describe('The topics are PREFIX.writes, PREFIX.state and PREFIX.incidents.'),
  partitions: z
    .int()
    .min(1)
    .max(256)
    .default(12)
    .describe('Of each topic, and so the most detectors that can work at once. It cannot be changed later.'),
};

const Reader = z
  .strictObject({
    role: z.literal('reader'),
    name: z.string().min(1).max(100).describe("Different for each reader. It is shown before its sources' names."),
    ...common,
  })
  .describe('Reads `sources`, and publishes their writes in order.');
export type ReaderSettings = z.infer<typeof Reader>;

const Detector = z
  .strictObject({
    role: z.literal('detector'),
    ...common,
    checkpointSeconds: z.number().min(0.1).max(15).default(5).describe('How often state and incidents are published.'),
    sessionTimeoutSeconds: SessionTimeout.default(30).describe(
      "After a crash, the others wait this long before they take over the detector's partitions.",
    ),
  })
  .describe('Applies `detection` to its share of the writes, and publishes incidents.');
export type DetectorSettings = z.infer<typeof Detector>;

const Collector = z
  .strictObject({
    role: z.literal('collector'),
    ...common,
    silenceSeconds: z
      .number()
      .min(30)
      .default(120)
      .describe('After this long without a word from a reader or about a partition, it is reported as failing.'),
  })
  .describe('Stores the incidents, and sends `alerts`.');
export type CollectorSettings = z.infer<typeof Collector>;

export const FleetSettings = z
  .discriminatedUnion('role', [Reader, Detector, Collector])
  .check(tlsWhereNeeded)
  .describe("This process's part in a fleet.");
export type FleetSettings = z.infer<typeof FleetSettings>;
