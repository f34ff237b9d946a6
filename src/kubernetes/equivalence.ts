import { canonicalText, child, deepEqual, isBlank, isObject, type Json, parseJson } from './json.js';
import { parseQuantity } from './quantity.js';
import { parseSealed } from './sealed.js';
import { partsOf, withoutTimestamps } from './text-shapes.js';

type Leaf = Json | undefined;

/** Compares maps by key and lists by position, and leaves the rest to `sameLeaf`. */
function alike(a: Leaf, b: Leaf, sameLeaf: (a: Leaf, b: Leaf) => boolean): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, i) => alike(item, b[i], sameLeaf));
  }
  if (!isObject(a) || !isObject(b)) return sameLeaf(a, b);
  return [...Object.keys(a), ...Object.keys(b).filter((key) => !Object.hasOwn(a, key))].every((key) =>
    alike(child(a, key), child(b, key), sameLeaf),
  );
}

// All that a quantity or a duration can be made of.
const AMOUNT = /^[\w.+-]+$/;
const DURATION = /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/;

function parseDuration(text: string): number | undefined {
  const match = text === '' ? null : DURATION.exec(text);
  return match ? Number(match[1] ?? 0) * 3600 + Number(match[2] ?? 0) * 60 + Number(match[3] ?? 0) : undefined;
}

function sameMeaning(a: Leaf, b: Leaf): boolean {
  if (isBlank(a) || isBlank(b)) return isBlank(a) && isBlank(b);
  if (typeof a === 'object' || typeof b === 'object') return false;
  const x = String(a);
  const y = String(b);
  if (!AMOUNT.test(x)) return x === y;
  // `1.1` and `1.10` are more often two versions than one amount.
  if (typeof a === typeof b && /^\d+\.\d+$/.test(x) && /^\d+\.\d+$/.test(y)) return false;
  return x === y || agree(parseQuantity, x, y) || agree(parseDuration, x, y);
}

function agree(parse: (text: string) => number | undefined, x: string, y: string): boolean {
  const amount = parse(x);
  return amount !== undefined && amount === parse(y);
}

/** Whether two values mean the same: `2000m` and `2`, `1m` and `1m0s`, null and empty and absent. */
export function isEquivalent(a: Leaf, b: Leaf): boolean {
  return alike(a, b, sameMeaning);
}

/** Equal for values that differ only in order. */
export function orderless(value: Leaf): string {
  if (Array.isArray(value)) return `[${value.map(orderless).sort().join(',')}]`;
  if (isObject(value)) {
    const members = Object.keys(value).map((key) => `${JSON.stringify(key)}:${orderless(value[key])}`);
    return `{${members.sort().join(',')}}`;
  }
  if (typeof value !== 'string') return canonicalText(value);
  // Text longer than a manifest could be is not parsed: its nesting has passed no limit.
  const embedded =
    /^\s*[[{]/.test(value) && !/[[{]{50}/.test(value) && value.length < 8192 ? parseJson(value) : undefined;
  return embedded === undefined
    ? JSON.stringify(parseSealed(value)?.unordered ?? partsOf(value).sort().join('\n'))
    : orderless(embedded);
}

/** Whether two different values hold the same list items, or the same lines or words, in another order. */
export function isReordering(a: Leaf, b: Leaf): boolean {
  return !deepEqual(a, b) && orderless(a) === orderless(b);
}

export function differsOnlyInTimestamps(a: Leaf, b: Leaf): boolean {
  const timeless = (value: Leaf): string => withoutTimestamps(String(value));
  return alike(a, b, (x, y) => typeof x === typeof y && typeof x !== 'object' && timeless(x) === timeless(y));
}
