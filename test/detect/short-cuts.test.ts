import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMove } from '../../src/detect/move.js';
import { keyOf } from '../../src/detect/object-keys.js';
import { Sequencer } from '../../src/detect/sequencer.js';
import { median, mergeByTime } from '../../src/detect/series.js';
import { objectKey } from '../../src/kubernetes/identity.js';
import { previewAgainst } from '../../src/kubernetes/preview.js';
import { describeEffects } from '../../src/model/effects.js';

const check = (...property) => fc.assert(fc.property(...property), { seed: 20_261_225, numRuns: 200 });
const word = fc.constantFrom('', 'a', 'b');

test('a remembered key is the key of the object', () => {
  const id = fc.record({ cluster: word, group: word, resource: word, namespace: word, name: word });
  check(fc.array(id), (ids) => {
    expect(ids.map(keyOf)).toEqual(ids.map(objectKey));
  });
});

test('a remembered comparison is that of the two values', () => {
  const long = (...ends) => ends.map((end) => `${'x'.repeat(70)}${end}`);
  const value = fc.constantFrom(undefined, 1, '1', ...long('a', 'b'), long('a', 'b'), long('a', 'c'), long('c', 'b'));
  check(value, value, (before, after) => {
    expect(toMove({ path: [], before, after: structuredClone(after) }, {}).text).toBe(previewAgainst(after, before));
  });
});

test('the median is the middle of the sorted values', () => {
  check(fc.array(fc.oneof(fc.nat(9), fc.constant(Number.POSITIVE_INFINITY))), (values) => {
    expect(median(Object.freeze(values))).toBe(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);
  });
});

test('merging by time is a stable sort', () => {
  const byTime = (a, b) => a.time - b.time;
  const list = (name) => fc.array(fc.nat(5)).map((times) => times.map((time) => ({ name, time })).sort(byTime));
  check(list('a'), list('b'), (a, b) => {
    expect(mergeByTime(a, b)).toEqual([...a, ...b].sort(byTime));
  });
});

test('counts are grouped in thousands', () => {
  check(fc.integer({ min: 2, max: 2e9 }), (events) => {
    expect(describeEffects({ events })[0].text).toBe(`${events.toLocaleString('en-US')} Event writes`);
  });
});

test("each object's concurrent writes are released by version, in the places of its writes", () => {
  check(fc.array(fc.tuple(word, fc.nat(30))), (sent) => {
    const released = [];
    const sequencer = new Sequencer(({ object, version }) => released.push([object.name, Number(version)]));
    for (const [time, [name, version]] of sent.entries())
      sequencer.push({ time, completedAt: time, object: { name }, verb: 'update', version: String(version) });
    sequencer.flush();
    expect(released.map(([name]) => name)).toEqual(sent.map(([name]) => name));
    const byObject = ([a], [b]) => a.localeCompare(b);
    expect(released.toSorted(byObject)).toEqual(sent.toSorted((a, b) => byObject(a, b) || a[1] - b[1]));
  });
});
