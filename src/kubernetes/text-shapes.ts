import { parseSealed, replaceSealed } from './sealed.js';

// RFC 3339, Go's default format, and Unix times from 2001 to 2033 in seconds down to nanoseconds.
const TIMESTAMP =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,4})?)?(?: m=[+-][\d.]+)?|\b1\d{9}(?:\d{3}){0,3}\b/g;

export function withoutTimestamps(text: string): string {
  return replaceSealed(text, ({ timeless }) => timeless).replace(TIMESTAMP, '<time>');
}

/** Equal for texts that differ only in their numbers. */
export function withoutNumbers(text: string): string {
  // With letters for its digits, a hash has no number to lose.
  const spelled = (hash: string): string => hash.replace(/\d/g, (digit) => `.${'abcdefghij'[Number(digit)]}`);
  return replaceSealed(text, ({ numberless }) => spelled(numberless)).replace(/\d+/g, '0');
}

const QUANTITY = /^-?(\d{1,3}(,\d{3})+|[\d.]+)( ?[A-Za-z/]{0,5}| [A-Za-z/]+)$/;

/** What a program counts of its own efforts. */
export const ATTEMPTS = /retr(y|ies)|attempt|failures|fail(ure)?count|errorcount/i;

/** A number, perhaps with a unit or the name of what it counts. A Unix time is none, nor is a count of attempts. */
export function isQuantity(text: string): boolean {
  return QUANTITY.test(text) && !ATTEMPTS.test(text) && withoutTimestamps(text) === text;
}

/** The lines of a text, or the words or comma-separated items of a single line. */
export function partsOf(text: string): string[] {
  const parts = text.trim().includes('\n') ? text.split('\n') : text.split(/[\s,;[\]{}]+/);
  return parts.map((part) => part.trim().replace(/,$/, '')).filter(Boolean);
}

const FRACTION = /(?<![\w./:])(\d+(?:\.\d+)?)(?: ?%|[ A-Za-z]{0,4}(?:\/| of | out of ) ?(\d+)(?![\d/]))/;
const LONGEST_READ = 2000;

/** How much is done, in a text that says where the work ends, as `37/400` and `9%` do. */
export function progressIn(text: string): number | undefined {
  const sealed = parseSealed(text);
  if (sealed) return sealed.progress;
  const [, done, end = 100] = FRACTION.exec(text.slice(0, LONGEST_READ)) ?? [];
  return Number(done) <= Number(end) ? Number(done) : undefined;
}
