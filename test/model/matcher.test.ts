import { expect, test } from 'vitest';
import { parseMatcher } from '../../src/model/alerts/matcher.js';
import { openMemoryDatabase } from '../../src/store/database.js';
import { addSilence } from '../../src/store/muting.js';

test('reads alternatives, repeated keys, quotes and an empty value', () => {
  expect(parseMatcher(['kind=flapping, hot-loop', 'cluster="a"', 'cluster=b', 'namespace='])).toEqual({
    kind: ['flapping', 'hot-loop'],
    cluster: ['a', 'b'],
    namespace: [''],
  });
});

test.each([
  [['shop'], 'is not KEY=VALUE'],
  [['cluster=a,namespace=b'], 'is not KEY=VALUE'],
  [['cluster!=a'], 'is not KEY=VALUE'],
  [['cluster=~a.*'], 'is not KEY=VALUE'],
  [['ns=shop'], 'cannot match on ns; the keys are cluster, namespace'],
  [['kind=Deployment'], 'kind: expected one of ping-pong'],
  [[], 'needs a matcher'],
  [['source=kafka', 'cluster=a'], 'silence them separately'],
])('refuses the silence %j', (terms, message) => {
  expect(() => addSilence(openMemoryDatabase(), { matcher: parseMatcher(terms), expiresAt: 2 }, 1)).toThrow(message);
});

test('refuses a silence that is already over', () => {
  expect(() => addSilence(openMemoryDatabase(), { matcher: { id: 'a' }, expiresAt: 1 }, 1)).toThrow('in the future');
});
