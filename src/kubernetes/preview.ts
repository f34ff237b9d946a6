import { canonicalText, child, deepEqual, isObject, type Json } from './json.js';
import { parseSealed } from './sealed.js';

const PREVIEW_LENGTH = 160;
const FOCUS_LENGTH = 60;

/** A redacted value on one short line. Hashes are left out: they mean nothing to a reader and differ by key. */
export function preview(value: Json | undefined, length: number = PREVIEW_LENGTH): string {
  const text = render(value);
  if (text.length <= length) return text;
  const size = Array.isArray(value) ? countItems(value) : `${text.length} characters`;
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

/** `value`, narrowed to where it differs from `other`, so that two long values do not look alike once shortened. */
export function previewAgainst(value: Json | undefined, other: Json | undefined): string {
  if (render(value).length <= FOCUS_LENGTH) return preview(value);
  const differences = (keys: (string | number)[]): (string | number)[] =>
    keys.filter((key) => !deepEqual(memberOf(value, key), memberOf(other, key)));
  let differing: (string | number)[] = [];
  if (Array.isArray(value) && Array.isArray(other) && value.length === other.length) {
    differing = differences([...value.keys()]);
  } else if (Array.isArray(value) && Array.isArray(other) && [value, other].some(isTooLong)) {
    return unsharedItems(value, other);
  } else if (isObject(value) && isObject(other)) {
    differing = differences([...new Set([...Object.keys(value), ...Object.keys(other)])]);
  } else if (typeof value === 'string' && typeof other === 'string' && !parseSealed(value)) {
    let common = 0;
    while (common < value.length && value[common] === other[common]) common++;
    const from = Math.max(value.lastIndexOf('\n', common - 1) + 1, common - 20);
    return from > 0 ? `…${preview(value.slice(from))}` : preview(value);
  }
  const [key] = differing;
  if (key === undefined || differing.length > 1) return preview(value);
  const inner = previewAgainst(memberOf(value, key), memberOf(other, key));
  return typeof key === 'number' ? `[…${inner}]` : `{${key}: ${inner}}`;
}

export function isTooLong(value: Json | undefined): boolean {
  return render(value).length > PREVIEW_LENGTH;
}

function unsharedItems(list: Json[], other: Json[]): string {
  const others = new Set(other.map(canonicalText));
  const own = list.filter((item) => !others.has(canonicalText(item)));
  if (own.length === list.length) return preview(list);
  return countItems(list) + (own.length > 0 ? `, of which only here: ${preview(own)}` : '');
}

function countItems({ length }: Json[]): string {
  return `${length} item${length === 1 ? '' : 's'}`;
}

function memberOf(value: Json | undefined, key: string | number): Json | undefined {
  return Array.isArray(value) ? value[Number(key)] : child(value, String(key));
}
