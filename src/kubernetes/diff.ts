import { child, deepEqual, isObject, type Json, type JsonObject } from './json.js';
import { areAligned, listKey } from './list-keys.js';
import type { FieldPath, Segment } from './path.js';

/** `before` or `after` is undefined where the field is absent. */
export interface FieldChange {
  path: FieldPath;
  before: Json | undefined;
  after: Json | undefined;
}

/**
 * Every difference between two values, with nothing normalised away.
 *
 * A map that comes or goes is reported by its leaves, and an item of a keyed list as one field. A list without keys
 * is one field. A keyed list in another order is one change on the list, whose values are the two sequences of keys.
 */
export function diff(before: Json | undefined, after: Json | undefined): FieldChange[] {
  const changes: FieldChange[] = [];
  compare(before, after, [], changes);
  return changes;
}

function compare(before: Json | undefined, after: Json | undefined, path: Segment[], changes: FieldChange[]): void {
  if (before === after) return;
  const found = changes.length;
  if (isMapOrNothing(before) && isMapOrNothing(after)) {
    compareMaps(before ?? {}, after ?? {}, path, changes);
    if (changes.length > found || (before && after)) return;
  } else if (isListOrNothing(before) && isListOrNothing(after)) {
    if (deepEqual(before, after)) return;
    compareKeyedLists(before ?? [], after ?? [], path, changes);
    if (changes.length > found) return;
  }
  changes.push({ path: path.slice(), before, after });
}

function isMapOrNothing(value: Json | undefined): value is JsonObject | null | undefined {
  return value === undefined || value === null || isObject(value);
}

function isListOrNothing(value: Json | undefined): value is Json[] | null | undefined {
  return value === undefined || value === null || Array.isArray(value);
}

function compareMaps(before: JsonObject, after: JsonObject, path: Segment[], changes: FieldChange[]): void {
  let unmatched = 0;
  for (const key in before) {
    const old = before[key];
    const current = child(after, key);
    if (current !== undefined) unmatched--;
    if (old === current) continue;
    path.push(key);
    compare(old, current, path, changes);
    path.pop();
  }
  for (const _ in after) unmatched++;
  if (unmatched === 0) return;
  for (const key in after) {
    if (Object.hasOwn(before, key)) continue;
    path.push(key);
    compare(undefined, after[key], path, changes);
    path.pop();
  }
}

function compareKeyedLists(before: Json[], after: Json[], path: Segment[], changes: FieldChange[]): void {
  const key = listKey(String(path.at(-1)), before, after);
  if (key === undefined) return;
  if (!areAligned(before, after, key)) {
    compareRearranged(before, after, key, path, changes);
    return;
  }
  for (let i = 0; i < before.length; i++) {
    if (before[i] === after[i]) continue;
    path.push({ key, value: child(before[i], key) as string | number });
    compare(before[i], after[i], path, changes);
    path.pop();
  }
}

function compareRearranged(before: Json[], after: Json[], key: string, path: Segment[], changes: FieldChange[]): void {
  const byKey = (list: Json[]): Map<string | number, Json> =>
    new Map(list.map((item) => [child(item, key) as string | number, item]));
  const old = byKey(before);
  const current = byKey(after);

  const oldOrder = [...old.keys()].filter((value) => current.has(value));
  const newOrder = [...current.keys()].filter((value) => old.has(value));
  if (!deepEqual(oldOrder, newOrder)) changes.push({ path: path.slice(), before: oldOrder, after: newOrder });

  for (const value of new Set([...old.keys(), ...current.keys()])) {
    path.push({ key, value });
    if (old.has(value) && current.has(value)) compare(old.get(value), current.get(value), path, changes);
    else changes.push({ path: path.slice(), before: old.get(value), after: current.get(value) });
    path.pop();
  }
}
