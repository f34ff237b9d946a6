import { byText } from '../memo.js';
import { child, type Json } from './json.js';

/** The item of a list whose `key` has this value, as in `containers[name=app]`. */
export interface ItemSelector {
  key: string;
  value: string | number;
}
export type Segment = string | ItemSelector;
export type FieldPath = readonly Segment[];

const BARE_KEY = /^[A-Za-z_][A-Za-z0-9_-]*$/;
const BARE_VALUE = /^[^[\]"\s]+$/;

const formatKey = byText((key) => (BARE_KEY.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`));

export function formatPath(path: FieldPath): string {
  let text = '';
  for (const segment of path) {
    if (typeof segment === 'string') {
      text += formatKey(segment);
    } else {
      const value = String(segment.value);
      text += `[${segment.key}=${BARE_VALUE.test(value) ? value : JSON.stringify(value)}]`;
    }
  }
  return text;
}

/** Whether the formatted `path` is `ancestor` or lies below it. */
export function isWithin(path: string, ancestor: string): boolean {
  if (!path.startsWith(ancestor)) return false;
  const next = path[ancestor.length];
  return next === undefined || next === '.' || next === '[';
}

function indexOfItem(list: Json | undefined, { key, value }: ItemSelector): number {
  return Array.isArray(list) ? list.findIndex((item) => child(item, key) === value) : -1;
}

function descend(value: Json | undefined, segment: Segment): Json | undefined {
  if (typeof segment === 'string') return child(value, segment);
  return Array.isArray(value) ? value[indexOfItem(value, segment)] : undefined;
}

export function valueAt(root: Json | undefined, path: FieldPath): Json | undefined {
  return path.reduce<Json | undefined>(descend, root);
}

/** The RFC 6901 pointer to `path` in `root`; undefined when a list item on the way is not there to be counted. */
export function toPointer(root: Json | undefined, path: FieldPath): string | undefined {
  let pointer = '';
  let current = root;
  for (const segment of path) {
    if (typeof segment === 'string') {
      pointer += `/${segment.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    } else {
      const index = indexOfItem(current, segment);
      if (index < 0) return undefined;
      pointer += `/${index}`;
    }
    current = descend(current, segment);
  }
  return pointer;
}

export function pointerTokens(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
}
