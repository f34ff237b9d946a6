const MICRO_TIME = /\d{4}-\d\d-\d\dT\d\d:[0-5]\d:[0-5]\d\.\d{6}Z/y;
const MICRO_TIME_LENGTH = '2026-01-01T00:00:00.000000Z'.length;
const HOUR_LENGTH = '2026-01-01T00:'.length;

// Neighbouring events share their hour, and `Date.parse` costs as much as all else that is done to a read.
let hour = { digits: Number.NaN, time: Number.NaN };

function pair(text: string, at: number): number {
  return (text.charCodeAt(at) - 0x30) * 10 + text.charCodeAt(at + 1) - 0x30;
}

/** The time in milliseconds that starts at `at`, if it is spelled as the API server spells it, else NaN. */
export function readMicroTime(text: string, at: number): number {
  MICRO_TIME.lastIndex = at;
  if (!MICRO_TIME.test(text)) return Number.NaN;
  const year = pair(text, at) * 100 + pair(text, at + 2);
  const digits = year * 1e6 + pair(text, at + 5) * 1e4 + pair(text, at + 8) * 100 + pair(text, at + 11);
  if (digits !== hour.digits) hour = { digits, time: Date.parse(`${text.slice(at, at + HOUR_LENGTH)}01:00Z`) - 60_000 };
  const milliseconds = pair(text, at + 20) * 10 + text.charCodeAt(at + 22) - 0x30;
  return hour.time + pair(text, at + 14) * 60_000 + pair(text, at + 17) * 1000 + milliseconds;
}

/** `Date.parse`, but quick for the API server's own spelling. */
export function parseTimestamp(text: string): number {
  return (text.length === MICRO_TIME_LENGTH && readMicroTime(text, 0)) || Date.parse(text);
}
