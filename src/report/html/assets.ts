import { readFileSync } from 'node:fs';

export type Asset = 'report.js' | 'dashboard.js' | 'style.css' | 'icon.svg';

/** Reads what `scripts/build-web.mjs` made. The path holds from `src` as well as from `dist`. */
export function readAsset(name: Asset): string {
  return readFileSync(new URL(`../../../dist/web/${name}`, import.meta.url), 'utf8');
}
