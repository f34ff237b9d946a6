import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseTimestamp, readMicroTime } from '../../src/audit/timestamp.js';

it('reads a time inside a line, to the millisecond', () => {
  expect(readMicroTime('"at":"2026-03-02T09:59:58.123999Z"', 6)).toBe(Date.UTC(2026, 2, 2, 9, 59, 58, 123));
  expect(readMicroTime('"at":"2026-03-02T09:59:58Z"', 6)).toBeNaN();
});

it('agrees with Date.parse, also on times that do not exist', () => {
  const padded = (max, length) => fc.nat(max).map((number) => String(number).padStart(length, '0'));
  const parts = fc.tuple(padded(9999, 4), ...[13, 32, 25, 61, 61].map((max) => padded(max, 2)), padded(999_999, 6));
  const property = fc.property(parts, ([year, month, day, hour, minute, second, micro]) => {
    const text = `${year}-${month}-${day}T${hour}:${minute}:${second}.${micro}Z`;
    expect(parseTimestamp(text)).toBe(Date.parse(text));
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});
