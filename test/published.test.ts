import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonSchemas } from '../src/schemas.js';
import { runCli } from './support/cli.js';

test('schemas/ is what `npm run schemas` writes', () => {
  const published = readdirSync('schemas').map((file) => [file, JSON.parse(readFileSync(`schemas/${file}`, 'utf8'))]);
  expect(Object.fromEntries(published)).toEqual(jsonSchemas());
});

test("the README shows the demo's real output", async () => {
  const [, sample] = /```text\n(.*?)\n```/s.exec(readFileSync('README.md', 'utf8'));
  const { stdout } = await runCli(['analyze', 'demo'], { env: { COLUMNS: '100' } });
  for (const part of sample.split('\n…\n')) expect(stdout).toContain(part);
});
