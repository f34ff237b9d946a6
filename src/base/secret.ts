import * as z from 'zod';
import { UsageError } from './errors.js';
import { readSmallFile } from './small-file.js';

/** Messages repeat the name, so a secret pasted in its place must not get that far. */
const VariableName = z.string().regex(/^[A-Za-z_][\w.-]*$/, 'expected the name of an environment variable');

/** Where to find a secret. A pipeline file never holds one itself. */
export const Secret = z.union(
  [z.strictObject({ env: VariableName }), z.strictObject({ file: z.string().min(1) })],
  'a secret is given as { env: NAME } or { file: PATH }',
);
export type Secret = z.infer<typeof Secret>;

/** Without the white space around it, since editors and `echo` end a file with a line break. */
export function readSecret(secret: Secret): string {
  const value = ('env' in secret ? process.env[secret.env] : readSmallFile(secret.file))?.trim();
  if (value) return value;
  throw new UsageError(
    'env' in secret ? `the environment variable ${secret.env} is not set` : `${secret.file} is empty`,
  );
}
