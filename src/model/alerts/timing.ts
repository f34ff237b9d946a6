import * as z from 'zod';

const Seconds = z.number().nonnegative();

export const Timing = z.strictObject({
  groupWaitSeconds: Seconds.default(10).describe('How long a new alert waits for the rest of its group.'),
  suspectedAfterSeconds: Seconds.default(600).describe('How long a suspected incident must have lasted to alert.'),
  resolveAfterSeconds: Seconds.default(3600).describe('How long a resolved fight must stay away to end its alert.'),
  remindAfterSeconds: Seconds.default(86_400).describe('The time between reminders; 0 for none.'),
});
export type Timing = z.infer<typeof Timing>;
