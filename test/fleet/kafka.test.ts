import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shareOut } from '../../src/fleet/kafkajs/assigner.js';
import { committedRecords } from '../../src/fleet/kafkajs/fetch.js';

test('each partition gets one owner, in even shares, whatever the members claim to have', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 20 }),
      fc.array(fc.uniqueArray(fc.nat(24)), { minLength: 1, maxLength: 8 }),
      (partitions, owned) => {
        const shares = shareOut(partitions, owned);
        expect(shares.flat().sort((a, b) => a - b)).toEqual([...Array(partitions).keys()]);
        const sizes = shares.map(({ length }) => length);
        expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThan(2);
      },
    ),
    { seed: 9 },
  );
});

test('a newcomer takes only its share, and a leaver moves only its own', () => {
  expect(shareOut(6, [[], [0, 1, 2], [3, 4, 5]]).join(' ')).toBe('2,5 0,1 3,4');
  expect(
    shareOut(6, [
      [2, 5],
      [3, 4],
    ]).join(' '),
  ).toBe('2,5,0 3,4,1');
});

test('aborted records are left out, in whatever order the broker lists their transactions', () => {
  // A producer for each record; a capital is its marker, and "-" has no transaction.
  const messages = [...'ab-BaAaAbB'].map((letter, offset) => ({
    offset: String(offset),
    isControlRecord: /[A-Z]/.test(letter),
    batchContext: { producerId: letter.toLowerCase(), inTransaction: letter !== '-' },
  }));
  const abortedTransactions = [
    { producerId: 'b', firstOffset: '1' },
    { producerId: 'a', firstOffset: '0' },
  ];
  expect(committedRecords({ messages, abortedTransactions }, 0).map(({ offset }) => offset)).toEqual([2, 6, 8]);
});
