// What the labels and annotations of all known tools mean.
import { byText } from '../base/memo.js';
import type { Owner } from '../kubernetes/actor.js';
import { asText, dig, type Json, type JsonObject, textAt } from '../kubernetes/json.js';
import { type FieldPath, valueAt } from '../kubernetes/path.js';
import { PROFILES } from './index.js';
import type { ControllerProfile, OwnerMarks } from './profile.js';
import { profileById } from './recognise.js';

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

/** The owner that a tool marked on the object. Some marks are ambiguous, so ask only about a tool known to write it. */
export function ownerMarkedBy(profile: ControllerProfile | undefined, object: Json | undefined): Owner | undefined {
  if (!profile?.owner) return undefined;
  const { name, namespace } = profile.owner.read?.(object) ?? readMarks(profile.owner, object);
  return name ? { tool: profile.id, name, ...(namespace && { namespace }) } : undefined;
}

function readMarks({ marks }: OwnerMarks, object: Json | undefined): Partial<Owner> {
  const [name, namespace] = marks.map((mark) => asText(valueAt(object, mark)));
  return { name, namespace };
}

/** The owners that an object names beyond doubt, outermost tool first. */
export function markedOwners(object: Json | undefined): Owner[] {
  const markers = PROFILES.filter(({ owner }) => owner?.marks.some((mark) => valueAt(object, mark)));
  return markers.flatMap((profile) => ownerMarkedBy(profile, object) ?? []);
}

/** For an owner that was read from its marks. */
export function marksOf({ tool }: Owner): OwnerMarks {
  return profileById(tool)?.owner as OwnerMarks;
}
