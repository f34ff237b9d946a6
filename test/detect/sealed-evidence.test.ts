// Loops and healthy patterns whose evidence lies in values that are sealed.
import { expect, test } from 'vitest';
import { detect } from '../support/detect.js';
import { atLevel, controller, object, play } from '../support/log.js';

const operator = controller('operator');

function family(kind, contentFor) {
  return play((log) =>
    log.every(20, 20, (i) => {
      const name = `web-x${1000 + i}`;
      const member = object('v1', kind, `team/${name}`, contentFor(name, i));
      log.create(operator, member);
      log.wait(10);
      log.delete(controller('reaper'), member);
    }),
  );
}
const podWith = (more) => ({ spec: { containers: [{ name: 'app', ...more }] } });

test.each([
  ['a sentence', 'ConfigMap', (name) => ({ data: { note: `this is ${name}, again` } })],
  ['a command line', 'Pod', (name) => podWith({ args: [`--id=${name}`] })],
  ['an environment', 'Pod', (name) => podWith({ env: [{ name: 'ID', value: name }] })],
])('members that differ only by their own name in %s are a loop', (_, kind, contentFor) => {
  const events = family(kind, contentFor);
  for (const logged of [events, atLevel('Request', events)])
    expect(detect(logged).incidents).toMatchObject([{ kind: 'replacement-loop' }]);
});

test('members that differ by more than their name are distinct', () => {
  const { incidents, stats } = detect(family('ConfigMap', (name, i) => ({ data: { note: `${name} has order ${i}` } })));
  expect(incidents).toEqual([]);
  expect(stats.excused).toHaveProperty('distinct-members');
});
