import { deepEqual, type Json } from '../kubernetes/json.js';
import { isTooLong, preview, previewAgainst } from '../kubernetes/preview.js';

/** Previews of one field's redacted values. A value that is too long to show whole is narrowed to where it differs. */
export function contrast(values: readonly (Json | undefined)[]): string[] {
  return values.map((value) => {
    const other = values.findLast((each) => !deepEqual(each, value));
    return other !== undefined && [value, other].some(isTooLong) ? previewAgainst(value, other) : preview(value);
  });
}
