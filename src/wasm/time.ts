import { byteAt } from './bytes';
import { Literal } from './tokens';

const PATTERN = new Literal('"0000-00-00T00:00:00.000000Z"');
export const TIME_LENGTH: usize = 29;
const DATE_LENGTH = 11;
const DAY: f64 = 86_400_000;

// Neighbouring events share their date.
let lastDate = i8x16.splat(0);
let lastMidnight: f64 = 0;

/** The milliseconds in the JSON string at `at` if it is a time as the API server spells it, else 0. */
export function timeAt(at: usize): f64 {
  if (!fitsPattern(at, 0) || !fitsPattern(at, TIME_LENGTH - 16)) return 0;
  const date = v128.load(at);
  if (ctz(i8x16.bitmask(i8x16.ne(date, lastDate))) < DATE_LENGTH) {
    lastDate = date;
    lastMidnight = midnightOf(pair(at + 1) * 100 + pair(at + 3), pair(at + 6), pair(at + 9));
  }
  const hour = pair(at + 12);
  const minute = pair(at + 15);
  const second = pair(at + 18);
  if (lastMidnight === 0 || hour > 23 || minute > 59 || second > 59) return 0;
  const millisecond = pair(at + 21) * 10 + i32(byteAt(at + 23)) - 0x30;
  return lastMidnight + f64(((hour * 60 + minute) * 60 + second) * 1000 + millisecond);
}

function fitsPattern(at: usize, offset: usize): bool {
  const pattern = v128.load(PATTERN.start + offset);
  const leeway = v128.and(i8x16.eq(pattern, i8x16.splat(0x30)), i8x16.splat(9));
  return i8x16.all_true(i8x16.le_u(i8x16.sub(v128.load(at + offset), pattern), leeway));
}

function pair(at: usize): i32 {
  return (i32(byteAt(at)) - 0x30) * 10 + i32(byteAt(at + 1)) - 0x30;
}

/** 0 for a day that does not exist, or is not after 1970. */
function midnightOf(year: i32, month: i32, day: i32): f64 {
  if (year <= 1970 || month < 1 || month > 12 || day < 1) return 0;
  const midnight = f64(Date.UTC(year, month - 1, 1)) + f64(day - 1) * DAY;
  return new Date(i64(midnight)).getUTCDate() === day ? midnight : 0;
}
