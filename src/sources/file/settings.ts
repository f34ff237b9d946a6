import * as z from 'zod';
import { sourceKeys } from '../settings.js';

export const FileSettings = z
  .strictObject({
    type: z.literal('file'),
    path: z.string().min(1).describe('A log with one message on each line. Its rotated copies are found beside it.'),
    ...sourceKeys({ lateness: 10 }),
  })
  .describe('Follows a file through rotation and truncation.');
