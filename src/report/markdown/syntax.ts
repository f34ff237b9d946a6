// Every function here takes untrusted text, unless it says that it takes Markdown.
import { safeText } from '../terminal.js';

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

export function codeSpan(text: string): string {
  const content = safeText(text) || ' ';
  const fence = fenceFor(content, 1);
  const padding = /^[` ]|[` ]$/.test(content) && content.trim() ? ' ' : '';
  return `${fence}${padding}${content}${padding}${fence}`;
}

export function codeBlock(text: string, language = 'text'): string {
  const fence = fenceFor(text, 3);
  const lines = text.trimEnd().split('\n').map(safeText);
  return [`${fence}${language}`, ...lines, fence].join('\n');
}

/** GitHub makes links, mentions, issue references and emoji of these even when they are escaped. Code is exempt. */
const REWRITTEN_BY_GITHUB = /@|:\/\/|www\.|#\d|\bGH-\d|:[\w+-]+:/i;

function escapeWord(word: string): string {
  if (!REWRITTEN_BY_GITHUB.test(word)) return safeText(word).replace(/[\\`*_[\]<>&~#$]/g, '\\$&');
  const bare = word.replace(/[.,;)]$/, '');
  return codeSpan(bare) + word.slice(bare.length);
}

/** Prose on one line that reads the same once rendered, wherever it is placed. */
export function escapeMarkdown(text: string): string {
  const line = text.trim().split(/\s+/).map(escapeWord).join(' ');
  return line.replace(/^[-+=]/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Takes Markdown cells. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  // A table is cut at its pipes before anything else is parsed, so they need escaping even in code.
  const cell = (markdown: string): string => markdown.replaceAll('|', '\\|');
  return [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

/** Takes Markdown items, which may span lines. */
export function list(items: readonly string[], style: 'bullets' | 'numbers' = 'bullets'): string {
  return items
    .map((item, index) => {
      const marker = style === 'bullets' ? '- ' : `${index + 1}. `;
      return marker + item.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
    })
    .join('\n');
}

/** Joins Markdown blocks, leaving out the empty ones. */
export function blocks(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Takes Markdown. A section without a body is left out. */
export function section(level: number, heading: string, ...body: readonly (string | false | undefined)[]): string {
  const content = blocks(...body);
  return content && `${'#'.repeat(level)} ${heading}\n\n${content}`;
}
