import { expect, test } from 'vitest';
import { check, clusterRole, configMap, findings, object } from './support.js';

const widget = (namespace) => object('example.com/v1', 'Widget', {}, { namespace });
const hook = (phases) => configMap({}, { annotations: { 'helm.sh/hook': phases } });
const crd = (scope) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    spec: { group: 'example.com', scope, names: { kind: 'Widget', plural: 'widgetry' } },
  });

test.each([
  ['a namespace filled in', [configMap({}), configMap({}, { namespace: undefined })]],
  ['two versions', ['v1', 'v2'].map((version) => object(`autoscaling/${version}`, 'HorizontalPodAutoscaler'))],
  ['a kind that changed group', [object('extensions/v1beta1', 'Ingress'), object('networking.k8s.io/v1', 'Ingress')]],
  ['namespaces on a cluster-scoped kind', [clusterRole({}, { namespace: 'a' }), clusterRole({}, { namespace: 'b' })]],
  ['a CRD that says cluster-scoped', [crd('Cluster'), widget('a'), widget('b')]],
  ['three definitions', [configMap({}), configMap({}), configMap({})]],
  ['one hook twice', [hook('pre-install'), hook('pre-install')]],
])('one duplicate: %s', (_, manifests) => {
  expect(findings(manifests)).toEqual(['duplicate-resource']);
});

test.each([
  ['another kind', [configMap({}), object('v1', 'Service')]],
  ['another group', [object('v1', 'Service'), object('serving.knative.dev/v1', 'Service')]],
  ['another namespace', [configMap({}, { namespace: 'other' }), configMap({}, { namespace: undefined })]],
  ['a custom kind of unknown scope', [widget('a'), widget('b')]],
  ['a namespaced custom kind', [crd('Namespaced'), widget('a'), widget('b')]],
  ['generated names', Array(2).fill(configMap({}, { name: undefined, generateName: 'run-' }))],
  ['hooks of different phases', [hook('pre-install'), hook('post-delete'), configMap({})]],
])('no duplicate: %s', (_, manifests) => {
  expect(findings(manifests)).toEqual([]);
});

test('the live dump tells the scope of a custom kind, and a CRD its plural', () => {
  expect(findings([widget('a'), widget('b')], [widget(undefined)])).toEqual(['duplicate-resource']);
  expect(check([crd('Cluster'), widget('a'), widget('b')]).incidents[0].object).toMatchObject({
    resource: 'widgetry',
    namespace: '',
  });
});

test('shows both places, how they differ and which wins', () => {
  const [finding] = check([
    configMap({ level: 'info', same: 'x' }),
    configMap({ level: 'debug', same: 'x' }),
  ]).incidents;
  expect(finding.severity).toBe('critical');
  expect(finding.places.map(({ line }) => line)).toEqual([1, 10]);
  expect(finding.fields).toMatchObject([{ path: '.data.level', values: [{ text: '"info"' }, { text: '"debug"' }] }]);
  expect(finding.notes.join(' ')).toMatch(/differ.*app\.yaml:10, wins/);
});

test('definitions that differ only in spelling are identical', () => {
  const [finding] = check([configMap({ a: 'b' }, { labels: {} }), configMap({ a: 'b' })]).incidents;
  expect(finding.notes[0]).toMatch(/identical/);
  expect(finding.severity).toBe('warning');
});

test('only the winner is compared with the live object', () => {
  expect(findings([configMap({ a: '1' }), configMap({ a: '2' })], [configMap({ a: '2' })])).toEqual([
    'duplicate-resource .data.a',
  ]);
});
