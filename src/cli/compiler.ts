import { setFlagsFromString } from 'node:v8';

// Inlining loses time at 300,000 writes, and gains it at 3,000,000.
const WRITES_OF_A_SHORT_RUN = 600_000;

/**
 * Each thread optimises some 400 functions, and in a run of seconds inlining them takes longer than it saves. The
 * setting holds for the whole process, so only the command makes it, never the library.
 */
export function tuneCompilerFor(writes: number): void {
  if (writes < WRITES_OF_A_SHORT_RUN) setFlagsFromString('--no-turbo-inlining');
}
