import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diff } from '../../src/kubernetes/diff.js';
import { differsOnlyInTimestamps, isEquivalent, isReordering } from '../../src/kubernetes/equivalence.js';
import { canonicalText } from '../../src/kubernetes/json.js';
import { applyPatch } from '../../src/kubernetes/patch.js';
import { formatPath, toPointer } from '../../src/kubernetes/path.js';

const changes = (before, after) =>
  diff(before, after).map(({ path, before, after }) => [formatPath(path), before, after]);
const [a, b] = [
  { name: 'a', image: '1' },
  { name: 'b', image: '1' },
];

describe('diff', () => {
  test.each([
    ['an item by its key', { c: [a, b] }, { c: [a, { ...b, image: '2' }] }, [['.c[name=b].image', '1', '2']]],
    ['an item that comes as one field', { c: [a] }, { c: [b, a] }, [['.c[name=b]', undefined, b]]],
    ['another order as one field', { c: [a, b] }, { c: [b, a] }, [['.c', ['a', 'b'], ['b', 'a']]]],
    ['a list without keys as one field', { args: ['x'] }, { args: ['x', 'y'] }, [['.args', ['x'], ['x', 'y']]]],
    ['a list whose keys repeat as one field', { c: [a] }, { c: [a, a] }, [['.c', [a], [a, a]]]],
    [
      'a map that goes by its leaves',
      { m: { 'a.b/c': '1', d: { e: 2 } } },
      {},
      [
        ['.m["a.b/c"]', '1', undefined],
        ['.m.d.e', 2, undefined],
      ],
    ],
    [
      'null, empty and absent apart',
      { x: null, y: [] },
      { x: [], z: {} },
      [
        ['.x', null, []],
        ['.y', [], undefined],
        ['.z', undefined, {}],
      ],
    ],
    [
      'keys that objects inherit',
      {},
      JSON.parse('{"__proto__":{"a":1},"constructor":1}'),
      [
        ['.__proto__.a', undefined, 1],
        ['.constructor', undefined, 1],
      ],
    ],
  ])('reports %s', (_, before, after, expected) => {
    expect(changes(before, after)).toEqual(expected);
  });

  test('finds a change exactly when the values differ', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 0, 'a', 'b'),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom('name', 'x'), tie('value'), { noNullPrototype: true }),
      ),
    }));
    fc.assert(
      fc.property(value, value, (x, y) => (diff(x, y).length === 0) === (canonicalText(x) === canonicalText(y))),
      { seed: 7, numRuns: 3000 },
    );
  });
});

test.each([
  ['2000m', '2', true],
  ['1Gi', '1024Mi', true],
  ['1G', '1Gi', false],
  [0.5, '500m', true],
  ['10m', '10m0s', true],
  ['1.1', '1.10', false],
  [{ limits: {} }, undefined, true],
  [[], null, true],
  [0, undefined, false],
])('%j and %j are equivalent: %s', (x, y, expected) => {
  expect(isEquivalent(x, y)).toBe(expected);
});

test.each([
  [[{ verbs: ['get', 'list'] }], [{ verbs: ['list', 'get'] }], true],
  ['a\nb\n', 'b\na\n', true],
  ['--gates=x,y,z', '--gates=x,z,y', true],
  ['{"a":1,"b":[1,2]}', '{"b":[2,1],"a":1}', true],
  ['a: 1\nb: 2', 'a: 2\nb: 1', false],
  [['a', 'a', 'b'], ['a', 'b', 'b'], false],
])('%j is %j in another order: %s', (x, y, expected) => {
  expect(isReordering(x, y)).toBe(expected);
});

test.each([
  ['2026-03-02T09:00:00Z', '2026-03-02T09:00:01.5Z', true],
  ['at 2026-03-02 09:00:00.1 +0000 UTC m=+1.5', 'at 2026-03-02 09:00:02.2 +0000 UTC m=+3.6', true],
  [1772442000, 1772442002, true],
  ['ok 2026-03-02T09:00:00Z', 'bad 2026-03-02T09:00:01Z', false],
  [41, 42, false],
])('%j and %j differ only in time: %s', (x, y, expected) => {
  expect(differsOnlyInTimestamps(x, y)).toBe(expected);
});

test('a pointer counts list items and escapes keys', () => {
  const root = { c: [a, b] };
  expect(toPointer(root, ['c', { key: 'name', value: 'b' }, 'x/~y'])).toBe('/c/1/x~1~0y');
  expect(toPointer(root, ['c', { key: 'name', value: 'gone' }])).toBeUndefined();
});

test.each([
  ['a merge patch', { c: [b], m: { x: null } }, false, { c: [b], m: {} }],
  [
    'a strategic patch',
    { c: [{ name: 'a', $patch: 'delete' }, b], '$setElementOrder/c': [] },
    true,
    { c: [b], m: { x: 1 } },
  ],
  [
    'a JSON patch',
    [
      { op: 'add', path: '/c/-', value: b },
      { op: 'remove', path: '/m/x' },
      { op: 'test', path: '/m', value: 1 },
    ],
    true,
    { c: [a, b], m: {} },
  ],
])('%s is predicted', (_, patch, mergeLists, expected) => {
  expect(applyPatch({ c: [a], m: { x: 1 } }, patch, mergeLists)).toEqual(expected);
});

describe('short cuts', () => {
  const check = (...property) => fc.assert(fc.property(...property), { seed: 20_261_225, numRuns: 200 });
  const images = fc.array(fc.tuple(fc.nat(2), fc.nat(2)), { minLength: 1, maxLength: 20, size: 'max' });
  const lists = images.map((pairs) =>
    [0, 1].map((side) => pairs.map((pair, i) => ({ name: `n${i}`, image: pair[side] }))),
  );
  const extra = { name: 'extra' };

  test('lists in the same order differ as they do with one more item', () => {
    check(lists, ([before, after]) => {
      expect(changes({ c: before }, { c: after })).toEqual(
        changes({ c: before }, { c: [...after, extra] }).slice(0, -1),
      );
    });
  });

  test('lists in the same order merge as they do with one more item', () => {
    check(lists, ([target, patch]) => {
      const merged = (items) => applyPatch({ c: target }, { c: items }, true).c;
      expect(merged(patch)).toEqual(merged([...patch, extra]).slice(0, -1));
    });
  });

  test('a repeated key identifies nothing, in a list of any length', () => {
    check(lists, ([list]) => {
      expect(changes({ c: list }, { c: [...list, list[0]] }).map(([path]) => path)).toEqual(['.c']);
    });
  });

  test('a remembered path is not taken for one like it', () => {
    const paths = [
      ['c', 'a'],
      ['c', { key: 'name', value: 'a' }],
      ['c', { key: 'type', value: 'a' }],
    ];
    expect([...paths, ...paths].map(formatPath).join(' ')).toBe(
      '.c.a .c[name=a] .c[type=a] .c.a .c[name=a] .c[type=a]',
    );
  });
});
