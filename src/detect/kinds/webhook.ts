import { isObject } from '../../kubernetes/json.js';
import { type FieldPath, toPointer } from '../../kubernetes/path.js';
import type { Mutation, Write } from '../../model/write.js';

function contains(outer: string, inner: string): boolean {
  return inner.startsWith(outer) && (inner.length === outer.length || inner[outer.length] === '/');
}

/** A pointer that ends in `/-` appends to a list, and so stands for the list. */
function overlaps(patched: string, pointer: string): boolean {
  const target = patched.endsWith('/-') ? patched.slice(0, -2) : patched;
  return contains(target, pointer) || contains(pointer, target);
}

/** The webhook that patched this field of the write. */
export function webhookOver(write: Write, path: FieldPath): Mutation | undefined {
  const pointer =
    toPointer(write.response, path) ?? (isObject(write.request) ? toPointer(write.request, path) : undefined);
  if (pointer === undefined) return undefined;
  return write.mutations?.find(({ pointers }) => pointers.some((patched) => overlaps(patched, pointer)));
}
