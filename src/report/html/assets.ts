import { readFileSync } from 'node:fs';
import { packageFile } from '../../base/package-files.js';

export type Asset = 'report.js' | 'dashboard.js' | 'style.css' | 'icon.svg';

/** Reads what `scripts/build-web.mjs` made. */
export function readAsset(name: Asset): string {
  return readFileSync(packageFile(`dist/web/${name}`), 'utf8');
}
