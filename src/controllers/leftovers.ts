import { isServerDefault } from '../kubernetes/defaults.js';
import type { JsonObject } from '../kubernetes/json.js';
import { type ManagedEntry, ownedPaths } from '../kubernetes/managed-fields.js';
import { type FieldPath, formatPath, isWithin, valueAt } from '../kubernetes/path.js';
import { isBookkeepingMark } from './marks.js';

const BOOKKEEPING =
  /^\.(status|metadata\.(finalizers|ownerReferences|generateName))|\["kubectl\.kubernetes\.io\/restartedAt"\]$/;

/** What is noted on an object for a tool's own use. It does no harm when it stays. */
function isBookkeeping(path: FieldPath): boolean {
  return BOOKKEEPING.test(formatPath(path)) || isBookkeepingMark(path);
}

export interface Leftovers {
  /** The leaves that stay only because `entry` owns them. */
  leaves: FieldPath[];
  /** The same, with a whole list item as one field. */
  fields: FieldPath[];
  /** What to remove: a map goes whole when nothing in it is declared, since an empty one may be invalid. */
  removable: FieldPath[];
  /** How many of the entry's fields the manifest also declares. */
  shared: number;
}

/** The fields of `object` that `entry` owns, that `declared` omits and that none of the `remaining` managers owns. */
export function fieldsLeftBy(
  entry: ManagedEntry,
  remaining: readonly ManagedEntry[],
  object: JsonObject,
  declared: JsonObject,
): Leftovers {
  const ownedByOthers = remaining.flatMap((other) => ownedPaths(other, object)).map(formatPath);
  const isDeclared = (path: FieldPath): boolean => valueAt(declared, path) !== undefined;
  const isUnclaimed = (path: FieldPath): boolean => {
    const text = formatPath(path);
    return !isDeclared(path) && !ownedByOthers.some((other) => isWithin(other, text) || isWithin(text, other));
  };
  // An update or a client-side apply also owns whatever the server filled in for it.
  const isDefaulted = (path: FieldPath): boolean =>
    entry.operation === 'Update' && isServerDefault(path, valueAt(object, path));

  const owned = ownedPaths(entry, object).filter((path) => !isBookkeeping(path));
  const leaves = owned.filter((path) => isUnclaimed(path) && !isDefaulted(path));
  const topmost = (canEnd: (ancestor: FieldPath) => boolean): FieldPath[] => {
    const roots = leaves.map((leaf) => {
      const ancestors = leaf.map((_, i) => leaf.slice(0, i + 1));
      return ancestors.find((ancestor) => canEnd(ancestor) && isUnclaimed(ancestor)) ?? leaf;
    });
    return [...new Map(roots.map((root) => [formatPath(root), root])).values()];
  };
  const isItem = (path: FieldPath): boolean => typeof path.at(-1) === 'object';
  const holdsOnlyLeftovers = (path: FieldPath): boolean =>
    path.length > 1 && !path.includes('metadata') && !Array.isArray(valueAt(object, path));
  return {
    leaves,
    fields: topmost(isItem),
    removable: topmost((path) => isItem(path) || holdsOnlyLeftovers(path)),
    shared: owned.filter(isDeclared).length,
  };
}
