// What the roles tell each other. Topics outlive releases: raise the version on any change that is not an addition.

import * as z from 'zod';
import { Count, Counts, IncidentObject } from '../model/incident.js';
import { SourceStatus } from '../model/source-status.js';
import type { Write } from '../model/write.js';

export const MESSAGE_VERSION = 1;

/** Enough to order and route a write. The detector survives a fault in the rest. */
const WriteOutline = z.object({
  auditID: z.string(),
  time: z.number(),
  completedAt: z.number(),
  bytes: z.number(),
  object: IncidentObject,
  actor: z.object({ manager: z.string(), username: z.string() }),
});

/** `sender` names a reader's database, so a reader that starts afresh is a new sender. */
const WriteMessage = z.object({
  type: z.literal('write'),
  sender: z.string(),
  write: z.custom<Write>((value) => WriteOutline.safeParse(value).success),
});
export type WriteMessage = z.infer<typeof WriteMessage>;

const ClockMark = z.object({
  cluster: z.string(),
  /** Every write of the cluster up to this time has been published. */
  until: z.number(),
  /** The time of the last of them. */
  latest: z.number(),
  /** Nothing newer has arrived for a while. */
  quiet: z.boolean(),
  /** A wrong clock had moved the cluster's time, which now goes back to `until`. */
  isRewound: z.boolean().optional(),
});
export type ClockMark = z.infer<typeof ClockMark>;

/** Goes to every partition, since a fight ends by the clock of its whole cluster. */
const ClockMessage = z.object({ type: z.literal('clock'), marks: z.array(ClockMark) });

export const ToDetector = z.discriminatedUnion('type', [WriteMessage, ClockMessage]);
export type ToDetector = z.infer<typeof ToDetector>;

const HealthMessage = z.object({ type: z.literal('health'), reader: z.string(), sources: z.array(SourceStatus) });

const entries = <K extends z.ZodType, V extends z.ZodType>(key: K, value: V): z.ZodArray<z.ZodTuple<[K, V], null>> =>
  z.array(z.tuple([key, value]));

/** `Traffic`, in the detector's stored form. */
const PlainTraffic = z.object({
  duplicates: Count,
  storedWrites: Count,
  evicted: Count,
  examined: Count,
  ignored: entries(z.string(), Count),
  excused: entries(z.string(), Count).optional(),
  overflow: entries(z.string(), Count).optional(),
  withoutBodies: entries(z.string(), Count),
  writers: entries(z.string(), z.object({ manager: z.string(), username: z.string(), writes: Count, logBytes: Count })),
  /** JSON turns the infinity of an engine without writes into null. */
  earliest: z.number().nullable(),
  latest: z.number(),
  bucketLength: z.int().positive(),
  buckets: entries(z.int(), Count),
});

/** Where one partition stands. The counts run from its first message. */
const Progress = z.object({
  backlog: Count,
  late: Count,
  skipped: Counts,
  clocks: entries(z.string(), z.number()),
  traffic: PlainTraffic,
});
export type Progress = z.infer<typeof Progress>;

/** Sent at every checkpoint, so it also shows that the partition has a working detector. */
const FindingsMessage = z.object({
  type: z.literal('findings'),
  /** Checked one by one, so that a bad one does not take the others with it. */
  incidents: z.array(z.unknown()),
  withdrawn: z.array(z.string()),
  progress: Progress,
});

export const ToCollector = z.discriminatedUnion('type', [FindingsMessage, HealthMessage]);
export type ToCollector = z.infer<typeof ToCollector>;
