import { byText } from './memo.js';

function globSource(glob: string): string {
  return glob.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*');
}

/** `*` matches any text, and nothing else is special. */
export function globMatcher(glob: string): (text: string) => boolean {
  if (!glob.includes('*')) return (text) => text === glob;
  const pattern = new RegExp(`^${globSource(glob)}$`, 's');
  return (text) => pattern.test(text);
}

/** Matches a formatted path at or below one of the globs. */
export function fieldMatcher(globs: readonly string[]): (field: string) => boolean {
  const pattern = new RegExp(`^(${globs.map(globSource).join('|')})($|[.[])`, 's');
  return byText((field) => pattern.test(field));
}
