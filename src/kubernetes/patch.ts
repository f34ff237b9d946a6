import { child, isObject, type Json, type JsonObject, membersOf, setChild, textAt } from './json.js';
import { areAligned, listKey } from './list-keys.js';
import { pointerTokens } from './path.js';

/**
 * Predicts what a patch makes of `target`, for logs that hold requests only. The log does not record a patch's
 * type: an array is a JSON patch, and anything else merges. `mergeLists` merges keyed lists item by item, as an
 * apply or a strategic patch does.
 */
export function applyPatch(target: JsonObject, patch: Json, mergeLists: boolean): JsonObject {
  const result = Array.isArray(patch) ? patch.reduce(applyOperation, target) : merge(target, patch, '', mergeLists);
  return isObject(result) ? result : target;
}

function merge(target: Json | undefined, patch: Json, name: string, mergeLists: boolean): Json {
  if (Array.isArray(patch)) return mergeLists && Array.isArray(target) ? mergeItems(target, patch, name) : patch;
  if (!isObject(patch)) return patch;
  const base = patch.$patch === 'replace' ? {} : membersOf(target);
  const merged: JsonObject = {};
  for (const key in base) if (child(patch, key) !== null || key.startsWith('$')) setChild(merged, key, base[key]);
  for (const key in patch) {
    const value = patch[key];
    if (value === undefined || value === null || key.startsWith('$')) continue;
    setChild(merged, key, merge(child(base, key), value, key, mergeLists));
  }
  return merged;
}

function mergeItems(target: Json[], patch: Json[], name: string): Json[] {
  const key = patch.length > 0 ? listKey(name, target, patch) : undefined;
  if (key === undefined) return patch;
  if (areAligned(target, patch, key) && !patch.some(isDeletion))
    return patch.map((item, i) => merge(target[i], item, '', true));
  const items = new Map(target.map((item) => [child(item, key), item]));
  for (const item of patch) {
    const id = child(item, key);
    if (isDeletion(item)) items.delete(id);
    else items.set(id, merge(items.get(id), item, '', true));
  }
  return [...items.values()];
}

function isDeletion(item: Json): boolean {
  return child(item, '$patch') === 'delete';
}

const DEEPEST_POINTER = 100;

function applyOperation(target: Json, operation: Json): Json {
  const op = child(operation, 'op');
  const tokens = pointerTokens(textAt(operation, 'path') ?? '');
  if ((op !== 'add' && op !== 'replace' && op !== 'remove') || tokens.length > DEEPEST_POINTER) return target;
  const value = op === 'remove' ? undefined : child(operation, 'value');

  const edit = (node: Json | undefined, depth: number): Json | undefined => {
    const token = tokens[depth];
    if (token === undefined) return value;
    const isLast = depth === tokens.length - 1;
    if (Array.isArray(node)) {
      const index = token === '-' ? node.length : Number(token);
      const item = edit(node[index], depth + 1);
      return node.toSpliced(index, isLast && op === 'add' ? 0 : 1, ...(item === undefined ? [] : [item]));
    }
    const members = new Map(isObject(node) ? Object.entries(node) : []);
    const member = edit(members.get(token), depth + 1);
    if (member === undefined) members.delete(token);
    else members.set(token, member);
    return Object.fromEntries(members);
  };
  return edit(target, 0) ?? target;
}
