import { safeLines } from '../terminal.js';

/**
 * JSON for a page. Invisible characters become visible escapes, so that a command reads as it will run. With no `<`
 * left, nothing in it can end a script element or open a comment.
 */
export function pageData(data: unknown): string {
  const json = JSON.stringify(data, (_key, value) => (typeof value === 'string' ? safeLines(value) : value));
  return json.replaceAll('<', '\\u003c');
}
