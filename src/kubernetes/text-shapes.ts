// RFC 3339, Go's default format, and Unix times from 2001 to 2033 in seconds down to nanoseconds.
const TIMESTAMP =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,4})?)?(?: m=[+-][\d.]+)?|\b1\d{9}(?:\d{3}){0,3}\b/g;

export function withoutTimestamps(text: string): string {
  return text.replace(TIMESTAMP, '<time>');
}

/** The lines, words or comma-separated items of a text, sorted: equal for texts that differ only in order. */
export function withoutOrder(text: string): string {
  const parts = text.trim().includes('\n') ? text.split('\n') : text.split(/[\s,;[\]{}]+/);
  return parts
    .map((part) => part.trim().replace(/,$/, ''))
    .filter(Boolean)
    .sort()
    .join('\n');
}
