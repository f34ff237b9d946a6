// Pairs the brackets of a line, 64 bytes at a time, so that a list or map can be skipped without reading it.
import { BACKSLASH, byteAt, equalTo, LEFT_BRACE, QUOTE, RIGHT_BRACE, reserve } from './bytes';
import { afterString, afterWord } from './tokens';

export const LONGEST_LINE: usize = 512 << 10;
// Well below the depth at which an event is refused.
const DEEPEST = 100;
// The one bit by which a square bracket differs from a brace.
const CURLY: u8 = 0x20;

/** By the position of an opening bracket, the position after its partner. */
const ENDS = reserve(LONGEST_LINE * sizeof<usize>());
const OPEN = reserve((DEEPEST + 64) * sizeof<usize>());
let lineStart: usize = 0;

/** False if they do not pair up, or nest too deeply. Whether partners are of one kind is not checked. */
export function pairBrackets(start: usize, end: usize): bool {
  lineStart = start;
  let depth = 0;
  let startsInString: u64 = 0;
  let startsEscaped: u64 = 0;
  for (let at = start; at < end; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);

    let escaped = startsEscaped;
    let escapes = bitsOf(a, b, c, d, BACKSLASH) & ~escaped;
    startsEscaped = 0;
    while (escapes !== 0) {
      const first = escapes & -escapes;
      escaped |= first << 1;
      startsEscaped = first >> 63;
      escapes &= ~(first | (first << 1));
    }
    const inString = betweenPairs(bitsOf(a, b, c, d, QUOTE) & ~escaped) ^ startsInString;
    startsInString = u64(i64(inString) >> 63);

    let brackets = joined(bracketsIn(a), bracketsIn(b), bracketsIn(c), bracketsIn(d)) & ~inString;
    if (end - at < 64) brackets &= (u64(1) << u64(end - at)) - 1;
    for (; brackets !== 0; brackets &= brackets - 1) {
      const bracket = at + usize(ctz(brackets));
      if ((byteAt(bracket) | CURLY) === LEFT_BRACE) store<usize>(OPEN + depth++ * sizeof<usize>(), bracket);
      else if (depth === 0) return false;
      else store<usize>(cellOf(load<usize>(OPEN + --depth * sizeof<usize>())), bracket + 1);
    }
    if (depth > DEEPEST) return false;
  }
  return depth === 0;
}

/** Like the functions of `tokens`, for any value of the line whose brackets are paired. Its content is not checked. */
export function afterValue(at: usize): usize {
  const byte = byteAt(at);
  if (byte === QUOTE) return afterString(at);
  return (byte | CURLY) === LEFT_BRACE ? load<usize>(cellOf(at)) : afterWord(at);
}

function cellOf(opening: usize): usize {
  return ENDS + (opening - lineStart) * sizeof<usize>();
}

function bracketsIn(block: v128): v128 {
  const curled = v128.or(block, i8x16.splat(CURLY));
  return v128.or(equalTo(curled, LEFT_BRACE), equalTo(curled, RIGHT_BRACE));
}

function bitsOf(a: v128, b: v128, c: v128, d: v128, byte: u8): u64 {
  return joined(equalTo(a, byte), equalTo(b, byte), equalTo(c, byte), equalTo(d, byte));
}

function joined(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = u32(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = u32(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return u64(low) | (u64(high) << 32);
}

/** Sets the bits from each odd-numbered set bit up to the next. */
function betweenPairs(marks: u64): u64 {
  let bits = marks ^ (marks << 1);
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}
