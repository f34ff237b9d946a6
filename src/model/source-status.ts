import * as z from 'zod';
import { Count, Counts, Time } from './incident.js';

/**
 * `no-data`: reachable, but silent for longer than a working cluster can be. `failing`: it cannot be read, and `tail`
 * keeps trying. `stopped`: no `tail` is running.
 */
export const SOURCE_STATES = ['starting', 'catching-up', 'live', 'no-data', 'failing', 'stopped'] as const;
export type SourceState = (typeof SOURCE_STATES)[number];

/** The health of one source of `tail`. Cluster names and `error` are untrusted text. */
export const SourceStatus = z.object({
  name: z.string(),
  type: z.string(),
  state: z.enum(SOURCE_STATES),
  error: z.string().nullable().describe('Why it is failing.'),
  updatedAt: Time.describe('When `tail` wrote this.'),
  lastDataAt: Time.nullable().describe('When the last event arrived, by the clock.'),
  lagSeconds: z.number().nullable().describe('How much older than the clock the newest write is.'),
  /** What is still unread, where the source can tell. */
  backlog: z.object({ amount: Count, unit: z.enum(['bytes', 'messages']) }).nullable(),
  /** The counts run from the creation of the database. */
  events: Count,
  writes: Count,
  late: Count.describe('Writes that came after later ones had been examined.'),
  skipped: Counts,
  /** `silent` marks a cluster that has no data, although others on the source may. */
  clusters: z.array(z.object({ name: z.string(), latestWrite: Time, silent: z.boolean() })),
});
export type SourceStatus = z.infer<typeof SourceStatus>;
