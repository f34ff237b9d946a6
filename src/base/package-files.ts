import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A path in the installed package, whether the caller runs as source, compiled or bundled. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('kubeflap/package.json')), path);
}
