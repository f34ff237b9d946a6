import type { Mutation, Write } from '../../audit/write.js';
import { isObject } from '../../kubernetes/json.js';
import { type FieldPath, toPointer } from '../../kubernetes/path.js';

function overlaps(a: string, b: string): boolean {
  return `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
}

/** The webhook that patched this field of the write. */
export function webhookOver(write: Write, path: FieldPath): Mutation | undefined {
  const pointer =
    toPointer(write.response, path) ?? (isObject(write.request) ? toPointer(write.request, path) : undefined);
  if (pointer === undefined) return undefined;
  return write.mutations?.find(({ pointers }) =>
    pointers.some((patched) => overlaps(patched.replace(/\/-$/, ''), pointer)),
  );
}
