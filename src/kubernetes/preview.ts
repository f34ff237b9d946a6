import { isObject, type Json } from './json.js';
import { parseSealed } from './sealed.js';

const PREVIEW_LENGTH = 160;

/** A redacted value on one short line. Hashes are left out: they mean nothing to a reader and differ by key. */
export function preview(value: Json | undefined, length: number = PREVIEW_LENGTH): string {
  const text = render(value);
  if (text.length <= length) return text;
  const size = Array.isArray(value)
    ? `${value.length} item${value.length === 1 ? '' : 's'}`
    : `${text.length} characters`;
  return `${[...text.slice(0, length)].slice(0, -1).join('')}… (${size})`;
}

function render(value: Json | undefined): string {
  if (value === undefined) return '(absent)';
  if (Array.isArray(value)) return `[${value.map(render).join(', ')}]`;
  if (isObject(value)) {
    const members = Object.keys(value)
      .sort()
      .map((key) => `${key}: ${render(value[key])}`);
    return `{${members.join(', ')}}`;
  }
  const sealed = parseSealed(value);
  return sealed ? `(redacted, ${sealed.length} characters)` : JSON.stringify(value);
}
