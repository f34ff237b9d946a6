import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { codeBlock, codeSpan, escapeMarkdown, list, table } from '../../src/report/markdown/syntax.js';

const parser = new MarkdownIt({ html: true });
const PIECES = [
  ...'`*_[]()<>&|~#$!\\-+=:.@ a1',
  ...['```', '<img src=x>', '](x)', '&amp;', '1. ', '---', '    ', 'https://a.example', '<!--'],
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1 }).filter((text) => text.trim() !== '');
const holds = (check) => fc.assert(fc.property(hostile, check), { seed: 8, numRuns: 1000 });
const collapsed = (text) => text.trim().replace(/ +/g, ' ');

function textOf(inline) {
  expect(inline.children.filter(({ type }) => type !== 'text' && type !== 'code_inline')).toEqual([]);
  return inline.children.map(({ content }) => content).join('');
}

test('prose stays one paragraph with the same words', () => {
  holds((text) => {
    const tokens = parser.parse(escapeMarkdown(text), {});
    expect(tokens.map(({ type }) => type)).toEqual(['paragraph_open', 'inline', 'paragraph_close']);
    expect(textOf(tokens[1])).toBe(collapsed(text));
  });
});

test('prose and code stay in their table cells', () => {
  holds((text) => {
    const tokens = parser.parse(table(['a', 'b'], [[codeSpan(text), escapeMarkdown(text)]]), {});
    expect(tokens.filter(({ type }) => type === 'inline').map(textOf)).toEqual(['a', 'b', text, collapsed(text)]);
  });
});

test('a code block in a list cannot be closed from inside', () => {
  holds((text) => {
    const code = `a\n${text}\n\n${text}\nz`;
    const tokens = parser.parse(list([`step\n\n${codeBlock(code)}`], 'numbers'), {});
    expect(tokens.filter(({ type }) => type === 'fence').map(({ content }) => content)).toEqual([`${code}\n`]);
  });
});

test('nobody is mentioned and nothing is linked on GitHub', () => {
  expect(escapeMarkdown('ask @team, see #12 or www.a.example as system:serviceaccount:x:y.')).toBe(
    'ask `@team`, see `#12` or `www.a.example` as `system:serviceaccount:x:y`.',
  );
});

test('control characters never reach the terminal', () => {
  for (const render of [escapeMarkdown, codeSpan, codeBlock]) {
    expect(render('a\u001b[2J\u202e\rb').replaceAll('\n', '')).toMatch(/^[ -~]+$/);
  }
});
