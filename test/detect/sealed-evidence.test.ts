// Loops and healthy patterns whose evidence lies in values that are sealed.
import { expect, test } from 'vitest';
import { detect } from '../support/detect.js';
import { atLevel, controller, object, play } from '../support/log.js';
import { widget } from '../support/objects.js';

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

function reports(statusFor, seconds = 3) {
  const thing = widget('team/w');
  return play((log) => {
    log.create(operator, thing);
    log.every(seconds, 300, (i) => log.patch(operator, thing, { status: statusFor(i) }, { subresource: 'status' }));
  });
}
const load = (i) => (i * i * 37) % 900;

test.each([
  ['under a key like that of a credential', 'unseen', (i) => ({ activeConnections: load(i) })],
  ['under a key in capitals', 'unseen', (i) => ({ usage: { CPU: load(i) } })],
  ['in a pair', 'unseen', (i) => ({ metrics: [{ name: 'lag', value: `${load(i)}` }] })],
  ['with a noun for its unit', 'unseen', (i) => ({ served: `${load(i)} requests` })],
  ['with separators and a rate', 'unseen', (i) => ({ served: `1,${100 + load(i)} messages/s` })],
  ['in a sentence in a list', 'measurement', (i) => ({ tasks: [{ note: `Copied ${i * i} of 400000 files` }] })],
])('a reading %s is no loop', (_, excuse, statusFor) => {
  const { incidents, stats } = detect(reports(statusFor));
  expect(incidents).toEqual([]);
  expect(stats.excused).toHaveProperty(excuse);
});

test.each([
  ['a sealed number above the ceiling', (i) => ({ activeConnections: load(i) }), 1],
  ['a sealed count of attempts', (i) => ({ loginAttempts: i }), 3],
  ['a count of attempts that says so in its unit', (i) => ({ state: `${i} attempts` }), 3],
  ['an error with a new port', (i) => ({ errors: [`dial tcp 10.0.0.1:${40000 + load(i)}: refused`] }), 3],
])('%s is a loop', (_, statusFor, seconds) => {
  expect(detect(reports(statusFor, seconds)).incidents).toMatchObject([{ kind: 'hot-loop' }]);
});
