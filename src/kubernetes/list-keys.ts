import { child, type Json } from './json.js';

// A log carries no schema, so a list's key is the first of the usual merge keys that tells its items apart.
const USUAL_KEYS = ['name', 'type', 'mountPath', 'containerPort', 'port', 'uid'];

// Lists whose items have one of the usual keys, but are not identified by it.
const KEYS_BY_LIST = new Map<string, string[]>([
  ['subjects', []],
  ['addresses', []],
  ['metrics', []],
  ['currentMetrics', []],
  ['taints', ['key']],
]);

function identifies(key: string, list: readonly Json[]): boolean {
  const seen = new Set<Json>();
  for (const item of list) {
    const value = child(item, key);
    if ((typeof value !== 'string' && typeof value !== 'number') || seen.has(value)) return false;
    seen.add(value);
  }
  return true;
}

/** The key that identifies every item in each of `lists`, all versions of the list called `listName`. */
export function listKey(listName: string, ...lists: readonly Json[][]): string | undefined {
  if (lists.every((list) => list.length === 0)) return undefined;
  return (KEYS_BY_LIST.get(listName) ?? USUAL_KEYS).find((key) => lists.every((list) => identifies(key, list)));
}
