import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

// A folder imports only from earlier rows, never from its own. docs/architecture.md says what each is for.
const LAYERS = [
  ['base', 'wasm'],
  ['kubernetes'],
  ['model'],
  ['controllers'],
  ['ingest', 'detect', 'store', 'kafka'],
  ['diagnose', 'sources'],
  ['report'],
  ['alerts', 'batch', 'check'],
  ['live', 'explain', 'server'],
  ['fleet', 'web'],
  ['cli', 'index.ts', 'schemas.ts'],
];

const SOURCES = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(`src/${file}`, 'utf8') }));

const folderOf = (file: string): string => file.split('/')[0].replace(/\.js$/, '.ts');
const rowOf = (file: string): number => LAYERS.findIndex((row) => row.includes(folderOf(file)));

/** Type imports, re-exports and dynamic imports count. */
const IMPORTS = SOURCES.flatMap(({ file, text }) =>
  [...text.matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']*)'/g)].map(([, specifier]) => ({
    from: file,
    to: posix.join(posix.dirname(file), specifier),
  })),
).filter(({ from, to }) => folderOf(from) !== folderOf(to));

test('the layers are what src/ holds', () => {
  expect(readdirSync('src').sort()).toEqual(LAYERS.flat().sort());
});

test('a folder imports only from earlier layers', () => {
  expect(IMPORTS).toContainEqual({ from: 'detect/engine.ts', to: 'model/write.js' });
  expect(IMPORTS.filter(({ from, to }) => rowOf(to) >= rowOf(from))).toEqual([]);
});
