import { deepEqual, type Json } from '../kubernetes/json.js';
import { preview, previewAgainst } from '../kubernetes/preview.js';
import { plural } from '../report/numbers.js';

/** Previews of one field's redacted values. A value that is too long to show whole is narrowed to where it differs. */
export function contrast(values: readonly (Json | undefined)[]): string[] {
  return values.map((value) => {
    const other = values.findLast((each) => !deepEqual(each, value));
    if (other === undefined || ![value, other].some(isTooLong)) return preview(value);
    return Array.isArray(value) && Array.isArray(other) && value.length !== other.length
      ? unsharedItems(value, other)
      : previewAgainst(value, other);
  });
}

function isTooLong(value: Json | undefined): boolean {
  return preview(value) !== preview(value, Number.POSITIVE_INFINITY);
}

function unsharedItems(list: Json[], other: Json[]): string {
  const own = list.filter((item) => !other.some((each) => deepEqual(each, item)));
  if (own.length === list.length) return preview(list);
  return plural(list.length, 'item') + (own.length > 0 ? `, of which only here: ${preview(own)}` : '');
}
