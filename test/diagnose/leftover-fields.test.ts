import { expect, test } from 'vitest';
import { explain } from '../../src/diagnose/explain.js';
import { codeOf, PARTIES, situation } from '../support/situations.js';

const item = (value) => ({ key: 'name', value });
const body = {
  kind: 'Widget',
  spec: {
    replicas: 4,
    limits: { cpu: '1', memory: '1Gi' },
    env: Array.from({ length: 11 }, (_, i) => ({ name: `V${i}`, value: 'hunter2' })),
  },
};
const leftover = (paths, more = {}) => ({
  kind: 'leftover-fields',
  parties: [PARTIES.flux],
  fields: paths,
  body,
  departed: [{ manager: 'old-cli', operation: 'Apply', index: 1, paths }],
  ...more,
});
const patches = (more) => codeOf(more, 'shell').map((command) => JSON.parse(/-p '(.*)'$/.exec(command)[1]));
const removed = (more) => patches(more)[0].flatMap(({ op, path }) => (op === 'remove' ? [path] : []));

test('list items are tested by key and removed from the back, and no value is quoted', () => {
  const paths = ['V2', 'V10'].map((name) => ['spec', 'env', item(name)]);
  expect(patches(leftover(paths))[0]).toEqual([
    { op: 'test', path: '/spec/env/2/name', value: 'V2' },
    { op: 'test', path: '/spec/env/10/name', value: 'V10' },
    { op: 'test', path: '/metadata/managedFields/1/manager', value: 'old-cli' },
    { op: 'remove', path: '/spec/env/10' },
    { op: 'remove', path: '/spec/env/2' },
    { op: 'remove', path: '/metadata/managedFields/1' },
  ]);
});

test('the replica count is never removed, by a patch or by a takeover', () => {
  const more = leftover([
    ['spec', 'replicas'],
    ['spec', 'limits', 'cpu'],
  ]);
  expect(removed(more)).toEqual(['/spec/limits/cpu', '/metadata/managedFields/1']);
  expect(JSON.stringify(explain(situation(more)))).not.toContain('override-manager');
});

test('an apply in the name of the departed manager, which erases data, is never offered', () => {
  for (const party of Object.values(PARTIES)) {
    const commands = codeOf(leftover([['spec', 'limits', 'cpu']], { parties: [party] }), 'shell');
    expect(commands).toEqual([expect.stringMatching(/^kubectl patch /), expect.stringMatching(/^kubectl patch /)]);
  }
});

test('Argo CD is asked to take over only what it can: Update entries, when it applies server-side', () => {
  const offers = (mode, operation) => {
    const departed = [{ manager: 'old-cli', operation, index: 0, paths: [['spec', 'limits', 'cpu']] }];
    return codeOf(leftover([], { departed, parties: [{ ...PARTIES.argo, mode }] }), 'yaml').length > 0;
  };
  expect(offers('server-side-apply', 'Update')).toBe(true);
  expect(offers('server-side-apply', 'Apply')).toBe(false);
  expect(offers('client-side-apply', 'Update')).toBe(false);
});
