import * as z from 'zod';
import { IgnoreRule } from '../model/ignore-rule.js';

const Positive = z.number().positive();
const Count = z.int().min(2);

const RoundWindows = z.array(z.strictObject({ withinSeconds: Positive.max(86_400), rounds: Count.max(20) })).min(1);
const RateWindows = z.array(z.strictObject({ forSeconds: Positive, perMinute: Positive.min(10) })).min(1);

const Thresholds = z.strictObject({
  rounds: RoundWindows.describe('A fight needs this many rounds inside any one of these windows.').default([
    { withinSeconds: 3600, rounds: 3 },
    { withinSeconds: 21_600, rounds: 4 },
    { withinSeconds: 86_400, rounds: 5 },
  ]),
  hotLoop: RateWindows.describe('Futile writes must keep one of these rates for that long.').default([
    { forSeconds: 20, perMinute: 90 },
    { forSeconds: 60, perMinute: 20 },
    { forSeconds: 180, perMinute: 10 },
  ]),
  retryStorm: RateWindows.describe('Rejected writes must keep one of these rates for that long.').default([
    { forSeconds: 30, perMinute: 60 },
    { forSeconds: 120, perMinute: 10 },
  ]),
  growthWrites: Count.describe('Growths in a row that repeat content; three times as many if they do not.').default(8),
  stormChildren: Count.describe('Children beyond what their owner asked for.').default(40),
});
export type Thresholds = z.infer<typeof Thresholds>;

export const DetectionSettings = z.strictObject({
  ignore: z.array(IgnoreRule).default([]),
  liveManagers: z
    .array(z.string())
    .default([])
    .describe('Managers whose fields are never leftovers; `*` matches any text.'),
  thresholds: Thresholds.prefault({}),
  maxObjects: z.int().min(100).default(200_000).describe('Beyond this many, the longest idle objects are forgotten.'),
});
export type DetectionSettings = z.infer<typeof DetectionSettings>;
