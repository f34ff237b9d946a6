import { expect, test } from 'vitest';
import { renderCheckMarkdown } from '../../src/check/render/markdown.js';
import { renderCheckText } from '../../src/check/render/text.js';
import { check, configMap, toYaml } from './support.js';

const text = (result) => renderCheckText(result, { colour: false, width: 100 });

test.each([text, renderCheckMarkdown])('a finding shows its places, values and fix', (render) => {
  const manifests = `# Source: chart/a.yaml\n${toYaml([configMap({ level: 'info' }), configMap({ level: 'debug' })])}`;
  const output = render(check(manifests));
  for (const part of [
    '1 finding in 1 object',
    'app.yaml:2 (chart/a.yaml)',
    'app.yaml:10',
    '"info"',
    '"debug"',
    'Fix',
  ]) {
    expect(output).toContain(part);
  }
});

test.each([text, renderCheckMarkdown])('no finding still says what was not checked', (render) => {
  expect(render(check([configMap({})]))).toMatch(/No findings in 1 object.*Without --live/s);
});

test('text from a manifest stays text', () => {
  const name = '\u001b[2J<img src=x>';
  const result = check([configMap({}, { name }), configMap({}, { name }), configMap({}, { name: `${name}2` })], []);
  expect(text(result)).not.toContain('\u001b');
  const outsideCode = renderCheckMarkdown(result).replace(/`[^`]*`/g, '');
  expect(outsideCode).not.toMatch(/(?<!\\)<img/);
});

test('a comment stays within what GitHub accepts, and counts the rest', () => {
  const objects = Array.from({ length: 150 }, (_, index) => configMap({}, { name: `map-${index}` }));
  const comment = renderCheckMarkdown(check([...objects, ...objects]));
  expect(comment.length).toBeLessThan(65_536);
  const shown = comment.match(/^### /gm).length;
  expect(comment).toContain(`${150 - shown} more findings`);
});

test('a value that wraps stays beside its label', () => {
  const words = (word) => Array(15).fill(word);
  const output = text(check([configMap({ a: words('aa') })], [configMap({ a: words('bb') })]));
  const lines = output.split('\n').filter((line) => /\b(aa|bb)\b/.test(line));
  expect(lines.map((line) => line.slice(0, 20).trim())).toEqual(['manifest', '', 'live', '']);
});
