// What the labels and annotations of all known tools mean.
import { byText } from '../base/memo.js';
import { dig, type Json, type JsonObject, textAt } from '../kubernetes/json.js';
import type { FieldPath } from '../kubernetes/path.js';
import { PROFILES } from './index.js';

const MARKS = PROFILES.flatMap(({ marks }) => marks ?? []);
const HOOKS = MARKS.flatMap(({ hook }) => hook ?? []);

export const isHarmlessOnSecret = byText((key) => MARKS.some(({ notSecret }) => notSecret?.test(key)));

export function isBookkeepingMark([root, map, key]: FieldPath): boolean {
  if (root !== 'metadata' || (map !== 'labels' && map !== 'annotations') || typeof key !== 'string') return false;
  return MARKS.some(
    (marks) => marks.bookkeeping?.test(key) || (map === 'labels' && marks.bookkeepingLabels?.test(key)),
  );
}

/** The values of the annotations that make the object a hook, which is created anew for each run. */
export function hookMarks(object: Json | undefined): Json[] {
  return HOOKS.map((hook) => dig(object, 'metadata', 'annotations', hook)).filter((value) => value !== undefined);
}

/** Charts define one name once for each phase that needs it, and those never exist together. */
export function hookPhases(object: JsonObject): string {
  const lists = MARKS.map(
    ({ hook, hookPerPhase }) => hookPerPhase && hook && textAt(object, 'metadata', 'annotations', hook),
  );
  return String(lists.flatMap((list) => (list ? list.split(',').map((phase) => phase.trim()) : [])).sort());
}

/** Whether the applier is told to leave the object alone once it exists. */
export function isCreatedOnce(object: JsonObject): boolean {
  return MARKS.some((marks) => marks.isCreatedOnce?.(object));
}
