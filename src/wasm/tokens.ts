// Each function takes a position and returns the position after what it expects there, or else NOWHERE. Since
// nothing is found at NOWHERE either, calls can be chained. A line feed must follow the input.
import { areEqual, BACKSLASH, byteAt, equalTo, QUOTE, SPACE } from './bytes';

export const NOWHERE: usize = 0;

export class Literal {
  readonly start: usize;
  readonly length: usize;

  constructor(text: string) {
    this.start = changetype<usize>(String.UTF8.encode(text));
    this.length = text.length;
  }
}

export function after(at: usize, literal: Literal): usize {
  return areEqual(at, literal.start, literal.length) ? at + literal.length : NOWHERE;
}

export function afterByte(at: usize, byte: u8): usize {
  return byteAt(at) === byte ? at + 1 : NOWHERE;
}

export function contains(start: usize, end: usize, literal: Literal): bool {
  const first = i8x16.splat(byteAt(literal.start));
  const last = i8x16.splat(byteAt(literal.start + literal.length - 1));
  for (let at = start; at + literal.length <= end; at += 16) {
    const fits = v128.and(i8x16.eq(v128.load(at), first), i8x16.eq(v128.load(at + literal.length - 1), last));
    for (let starts = i8x16.bitmask(fits); starts !== 0; starts &= starts - 1) {
      const rest = after(at + ctz(starts), literal);
      if (rest !== NOWHERE) return rest <= end;
    }
  }
  return false;
}

/** A JSON string, whose escapes are skipped but not checked. */
export function afterString(start: usize): usize {
  if (byteAt(start) !== QUOTE) return NOWHERE;
  let at = start + 1;
  while (true) {
    const block = v128.load(at);
    const stops = stopsIn(block, i8x16.lt_u(block, i8x16.splat(SPACE)));
    if (stops === 0) {
      at += 16;
      continue;
    }
    at += ctz(stops);
    if (byteAt(at) !== BACKSLASH) break;
    at += byteAt(at + 1) < SPACE ? 1 : 2;
  }
  return afterByte(at, QUOTE);
}

/** A JSON string of ASCII without escapes, which is therefore its own value. */
export function afterPlainString(start: usize): usize {
  if (byteAt(start) !== QUOTE) return NOWHERE;
  let at = start + 1;
  let stops = 0;
  for (; stops === 0; at += 16) {
    const block = v128.load(at);
    stops = stopsIn(block, i8x16.lt_s(block, i8x16.splat(SPACE)));
  }
  return afterByte(at - 16 + ctz(stops), QUOTE);
}

function stopsIn(block: v128, refused: v128): i32 {
  return i8x16.bitmask(v128.or(v128.or(equalTo(block, QUOTE), equalTo(block, BACKSLASH)), refused));
}

export function isDigit(byte: u8): bool {
  return u32(byte) - 0x30 < 10;
}

/** The characters of which numbers, `true`, `false` and `null` are made, in any order. */
export function afterWord(start: usize): usize {
  let at = start;
  while (isOfWord(byteAt(at))) at++;
  return at > start ? at : NOWHERE;
}

function isOfWord(byte: u8): bool {
  const isLetter = u32(byte | 0x20) - 0x61 < 26;
  return isDigit(byte) || isLetter || byte === 0x2b || byte === 0x2d || byte === 0x2e;
}
