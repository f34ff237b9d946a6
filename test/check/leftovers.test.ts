import { expect, test } from 'vitest';
import { check, deployment, entry, findings, managed, object, update } from './support.js';

const repository = (spec, metadata?) =>
  object('example.com/v1', 'Repository', { spec: { url: 'a', ...spec } }, metadata);
const URL = { spec: { url: {} } };
const flux = entry('kustomize-controller', URL, { minute: 10 });
const withProxy = (...entries) => [managed(repository({ proxy: 'p' }), ...entries)];
const BOTH = { spec: { url: {}, proxy: {} } };
const PROXY = { spec: { proxy: {} } };
const LEFTOVER = ['leftover-fields .spec.proxy'];

test('a field of a departed manager stays, and the fix removes it', () => {
  const [finding] = check([repository()], withProxy(entry('old-cli', BOTH), flux)).incidents;
  expect(finding).toMatchObject({
    kind: 'leftover-fields',
    confidence: 'proven',
    actors: [{ manager: 'kustomize-controller' }, { manager: 'old-cli' }],
    fields: [{ path: '.spec.proxy' }],
  });
  expect(JSON.stringify(finding.fixes)).toMatch(/kubectl patch.*remove.*\/spec\/proxy/);
});

test.each([
  ['an adoption that changed no value, and so has no time', [entry('old-cli', BOTH), { ...flux, time: undefined }]],
  ['an adoption within the same second', [entry('old-cli', BOTH, { minute: 10 }), flux]],
  ['a manager that has lost every other field', [entry('old-cli', PROXY), flux]],
  ['an edit by hand before the last apply', [update('kubectl-edit', PROXY), flux]],
])('leftover after %s', (_, entries) => {
  expect(findings([repository()], withProxy(...entries))).toEqual(LEFTOVER);
});

test.each([
  ['a live controller', [update('flagger', PROXY), flux]],
  ['a manager that wrote since', [entry('tuner', PROXY, { minute: 20 }), flux]],
  ['a live controller as well', [entry('old-cli', BOTH), entry('flagger', PROXY), flux]],
  ['the applier, which will remove it', [entry('kustomize-controller', BOTH)]],
  ['a person who added it in the second of the apply', [update('kubectl-patch', PROXY, { minute: 10 }), flux]],
  ['nobody', [flux]],
])('no leftover when the field belongs to %s', (_, entries) => {
  expect(findings([repository()], withProxy(...entries))).toEqual([]);
});

test('no leftover when the manifest declares the field, or the manager is configured as live', () => {
  const live = withProxy(entry('old-cli', BOTH), flux);
  expect(findings([repository({ proxy: 'p' })], live, { fieldManager: 'kustomize-controller' })).toEqual([]);
  expect(findings([repository()], live, { settings: { liveManagers: ['old-*'] } })).toEqual([]);
});

test('a whole list item is one leftover, however many fields it has', () => {
  const settings = Object.fromEntries([...'abcdefghij'].map((key) => [key, key]));
  const owned = Object.fromEntries(['name', ...Object.keys(settings)].map((key) => [key, {}]));
  const live = managed(
    repository({ mirrors: [{ name: 'old', ...settings }] }),
    entry('old-cli', { spec: { url: {}, mirrors: { 'k:{"name":"old"}': owned } } }),
    flux,
  );
  expect(findings([repository()], [live])).toEqual(['leftover-fields .spec.mirrors[name=old]']);
});

test("a manifest that sets one field of somebody else's object has not adopted the rest", () => {
  const live = managed(
    repository({ a: 1, b: 2, c: 3, d: 4 }),
    entry('installer', { spec: { a: {}, b: {}, c: {}, d: {} } }),
    flux,
  );
  expect(findings([repository()], [live])).toEqual([]);
});

test('an annotation that some unknown program added is its own business', () => {
  const live = managed(
    repository({}, { annotations: { seen: '1' } }),
    update('agent', { metadata: { annotations: { seen: {} } } }),
    flux,
  );
  expect(findings([repository()], [live])).toEqual([]);
});

test('defaults that the server recorded under the creator are no leftovers', () => {
  const live = managed(
    deployment({ paused: true, revisionHistoryLimit: 10 }),
    update('kubectl-create', { spec: { paused: {}, revisionHistoryLimit: {} } }),
    entry('kustomize-controller', { spec: { paused: {} } }, { minute: 10 }),
  );
  expect(findings([deployment({ paused: true })], [live])).toEqual([]);
});

test("a custom resource's defaults are told by its CRD, and suspected without it", () => {
  const live = withProxy(update('helm', BOTH), flux);
  const crd = (proxy) =>
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
      spec: {
        group: 'example.com',
        names: { kind: 'Repository' },
        versions: [{ name: 'v1', schema: { openAPIV3Schema: { properties: { spec: { properties: { proxy } } } } } }],
      },
    });
  expect(findings([repository()], [...live, crd({ default: 'p' })])).toEqual([]);
  expect(check([repository()], [...live, crd({})]).incidents).toMatchObject([{ confidence: 'proven' }]);
  expect(check([repository()], live).incidents).toMatchObject([{ confidence: 'suspected' }]);
});

test('replicas that an autoscaler is about to take over are no leftover', () => {
  const scaleTargetRef = { kind: 'Deployment', name: 'web' };
  const hpa = object('autoscaling/v2', 'HorizontalPodAutoscaler', { spec: { scaleTargetRef } });
  const live = managed(
    deployment({ paused: true, replicas: 4 }),
    entry('handover', { spec: { replicas: {} } }),
    entry('kustomize-controller', { spec: { paused: {} } }, { minute: 10 }),
  );
  expect(findings([deployment({ paused: true }), hpa], [live])).toEqual([]);
  expect(findings([deployment({ paused: true })], [live])).toEqual(['leftover-fields .spec.replicas']);
});
