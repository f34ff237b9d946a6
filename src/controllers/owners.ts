import type { Owner } from '../kubernetes/actor.js';
import { asText, type Json } from '../kubernetes/json.js';
import { valueAt } from '../kubernetes/path.js';
import { PROFILES } from './index.js';
import type { ControllerProfile, OwnerMarks } from './profile.js';
import { profileById } from './recognise.js';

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
