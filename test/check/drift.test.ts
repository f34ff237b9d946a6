import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  check,
  clusterRole,
  configMap,
  deployment,
  entry,
  findings,
  managed,
  object,
  update,
  withContainer,
  withPod,
} from './support.js';

const APP = '.spec.template.spec.containers[name=app]';
const secret = (content) => object('v1', 'Secret', content);
const service = (spec) => object('v1', 'Service', { spec });
const custom = (spec) => object('example.com/v1', 'Widget', { spec });
const limits = (values) => withContainer({ resources: { limits: values } });
const env = (...pairs) => withContainer({ env: pairs.map(([name, value]) => ({ name, value })) });
const rule = (...verbs) => ({ resources: ['pods'], verbs });
const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { a: 'b' } }] };
const hpa = (version, spec) => object(`autoscaling/${version}`, 'HorizontalPodAutoscaler', { spec });

describe('no drift', () => {
  test.each([
    ['server defaults', withContainer({}), withContainer({ imagePullPolicy: 'Always' })],
    ['defaults for empty values', withContainer({ imagePullPolicy: '' }), withContainer({ imagePullPolicy: 'Always' })],
    ['an assigned address', service({ clusterIP: '' }), service({ clusterIP: '10.96.0.7' })],
    ['status', { ...deployment({}), status: { replicas: 1 } }, { ...deployment({}), status: { replicas: 2 } }],
    ['exported metadata', configMap({}, { uid: 'a', resourceVersion: '1' }), configMap({}, { uid: 'b' })],
    ['aggregated rules', clusterRole({ aggregationRule }), clusterRole({ aggregationRule, rules: [rule('get')] })],
    ['an added key', configMap({ a: '1' }), configMap({ a: '1', b: '2' }, { labels: { c: '3' } })],
    ['an added item', env(['A', '1']), env(['INJECTED', '2'], ['A', '1'])],
    ['an added finalizer', configMap({}, { finalizers: ['a'] }), configMap({}, { finalizers: ['b', 'a'] })],
    ['order in a keyed list', env(['A', '1'], ['B', '2']), env(['B', '2'], ['A', '1'])],
    ['a variable set twice', env(['A', '1'], ['A', '2']), env(['A', '2'])],
    [
      'order in sets',
      clusterRole({ rules: [rule('get', 'list'), rule('watch')] }),
      clusterRole({ rules: [rule('watch'), rule('list', 'get')] }),
    ],
    [
      'order among items that resemble each other',
      withPod({ tolerations: [{ key: 'a' }, { key: 'a', effect: 'NoExecute' }] }),
      withPod({ tolerations: [{ key: 'a', effect: 'NoExecute' }, { key: 'a' }] }),
    ],
    ['quantities', limits({ cpu: '2000m', memory: '0.5Gi', gpu: 1 }), limits({ cpu: '2', memory: '512Mi', gpu: '1' })],
    ['a rounded quantity', limits({ cpu: 0.0001 }), limits({ cpu: '1m' })],
    ['units in a custom resource', custom({ size: '1024Mi', every: '90s' }), custom({ size: '1Gi', every: '1m30s' })],
    [
      'null, empty and absent',
      withContainer({ args: [], env: null, resources: {}, workingDir: '' }),
      withContainer({}),
    ],
    ['false and zero, which Go omits', deployment({ paused: false, minReadySeconds: 0 }), deployment({})],
    ['stringData', secret({ data: { a: 'b2xk' }, stringData: { a: 'é' } }), secret({ data: { a: 'w6k=' } })],
    ['wrapped base64', secret({ data: { a: 'YWJj\nZGVm\n' } }), secret({ data: { a: 'YWJjZGVm' } })],
    [
      'SOPS',
      secret({ stringData: { a: 'ENC[AES256_GCM,data:x]' }, sops: { mac: 'x' } }),
      secret({ data: { a: 'eA==' } }),
    ],
    ['a field of another version', hpa('v1', { targetCPUUtilizationPercentage: 70 }), hpa('v2', { metrics: [{}] })],
    [
      'an object applied only once',
      configMap({ a: '1' }, { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } }),
      configMap({ a: '2' }),
    ],
  ])('%s', (_, manifest, live) => {
    const result = check([manifest], [live]);
    expect(result.incidents).toEqual([]);
    expect(result.checked.live).toBe(1);
  });

  test('a hook, whose live copy is from the last run', () => {
    const hook = configMap({ a: '1' }, { annotations: { 'helm.sh/hook': 'test' } });
    expect(check([hook], [configMap({ a: '2' })])).toMatchObject({ incidents: [], notes: [] });
  });

  test('any object against itself', () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 4 }), (spec) => {
        const text = JSON.stringify(custom(spec));
        expect(findings(text, text)).toEqual([]);
      }),
      { seed: 7, numRuns: 200 },
    );
  });
});

describe('drift', () => {
  test.each([
    ['a value', withContainer({ image: 'a:2' }), withContainer({ image: 'a:1' }), `${APP}.image`],
    ['a missing key', configMap({ a: '1', constructor: '2' }), configMap({ a: '1' }), '.data.constructor'],
    ['a missing item', env(['A', '1'], ['B', '2']), env(['A', '1']), `${APP}.env[name=B]`],
    ['an emptied value', configMap({ a: '' }), configMap({ a: 'x' }), '.data.a'],
    ['zero against a default', deployment({ replicas: 0 }), deployment({ replicas: 1 }), '.spec.replicas'],
    ['false against true', deployment({ paused: false }), deployment({ paused: true }), '.spec.paused'],
    [
      'a false that is not the default',
      withPod({ automountServiceAccountToken: false }),
      withPod({}),
      '.spec.template.spec.automountServiceAccountToken',
    ],
    ['the order of arguments', withContainer({ args: ['a', 'b'] }), withContainer({ args: ['b', 'a'] }), `${APP}.args`],
    ['an extra argument', withContainer({ args: [] }), withContainer({ args: ['a'] }), `${APP}.args`],
    ['an extra verb', clusterRole({ rules: [rule('get')] }), clusterRole({ rules: [rule('get', 'delete')] }), '.rules'],
    ['another quantity', limits({ memory: '1G' }), limits({ memory: '1Gi' }), `${APP}.resources.limits.memory`],
    ['text that looks like a quantity', configMap({ a: '1000m' }), configMap({ a: '1' }), '.data.a'],
    ['a version', custom({ version: '1.10' }), custom({ version: '1.1' }), '.spec.version'],
    ['stringData', secret({ stringData: { a: 'new' } }), secret({ data: { a: 'b2xk' } }), '.data.a'],
    [
      'a field that two versions share',
      hpa('v1', { maxReplicas: 3 }),
      hpa('v2', { maxReplicas: 4 }),
      '.spec.maxReplicas',
    ],
  ])('%s', (_, manifest, live, path) => {
    expect(findings([manifest], [live])).toEqual([`drift ${path}`]);
  });

  test('managedFields tell whether an extra item survives an apply', () => {
    const [manifest, live] = [custom({ pools: [{ name: 'a' }] }), custom({ pools: [{ name: 'a' }, { name: 'b' }] })];
    const owning = (pools) => [managed(live, entry('helm', { spec: { pools } }))];
    expect(findings([manifest], owning({}))).toEqual(['drift .spec.pools[name=b]']);
    expect(findings([manifest], owning({ 'k:{"name":"a"}': { name: {} } }))).toEqual([]);
  });

  test('is a warning with both values and their writers', () => {
    const live = managed(
      configMap({ a: '1', b: 'edited' }),
      entry('helm', { data: { a: {} } }),
      update('kubectl-edit', { data: { b: {} } }, { minute: 5 }),
    );
    expect(check([configMap({ a: '1', b: '2' })], [live]).incidents).toMatchObject([
      {
        kind: 'drift',
        severity: 'warning',
        actors: [{ manager: 'helm' }, { manager: 'kubectl-edit' }],
        fields: [
          {
            path: '.data.b',
            values: [
              { text: '"2"', setBy: [0] },
              { text: '"edited"', setBy: [1] },
            ],
          },
        ],
      },
    ]);
  });

  test('names the fields beyond the five that it shows', () => {
    const data = (value) => configMap(Object.fromEntries([...'abcdefg'].map((key) => [key, value])));
    const [finding] = check([data('1')], [data('2')]).incidents;
    expect(finding.fields).toHaveLength(5);
    expect(finding.notes.join()).toContain('.data.f, .data.g');
  });
});

describe('says what it could not check', () => {
  test.each([
    ['no dump', undefined, /--live/],
    ['no managedFields', [configMap({ a: '1' })], /--show-managed-fields/],
    ['an object that is not live', [configMap({ a: '1' }, { namespace: 'other' })], /configmaps shop\/web/],
    ['another version', [{ ...configMap({ a: '1' }), apiVersion: 'v2' }], /another API version/],
  ])('%s', (_, live, note) => {
    const result = check([configMap({ a: '1' })], live);
    expect(result.incidents).toEqual([]);
    expect(result.notes.join('\n')).toMatch(note);
  });

  test('nothing, given a full dump', () => {
    expect(check([configMap({})], [managed(configMap({}), entry('helm', { data: {} }))]).notes).toEqual([]);
  });
});

test('secret values appear in no finding', () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const objects = (value) => [
    secret({ stringData: { a: value }, data: { b: base64(value) } }),
    env(['A', value], [`ONLY_${value.length}`, value]),
    configMap({ url: `postgres://app:${value}@db` }),
    custom({ sinks: [{ name: `https://app:${value}@sink`, level: 1 }] }),
  ];
  const result = check([...objects('hunter2'), ...objects('hunter22')], objects('hunter222'));
  expect(result.incidents).toHaveLength(8);
  expect(JSON.stringify(result)).not.toMatch(new RegExp(`hunter|${base64('hunter')}|sealed`));
});

test('ports that share a number may come in any order, also without managedFields', () => {
  const [tcp, udp] = ['TCP', 'UDP'].map((protocol) => ({ containerPort: 53, protocol }));
  const declared = withContainer({ ports: [udp, { containerPort: 53 }] });
  expect(findings([declared], [withContainer({ ports: [tcp, udp] })])).toEqual([]);
  expect(findings([declared], [withContainer({ ports: [tcp] })])).toEqual([`drift ${APP}.ports`]);
});

describe('long values are shown where they differ', () => {
  const file = (last) => configMap({ conf: `${'# a comment\n'.repeat(30)}${last}` });
  const rules = [...'abcdef'].map((verb) => rule(verb));
  const role = (...more) => clusterRole({ rules: [...rules, ...more] });
  const texts = (...input) => check(...input).incidents[0].fields[0].values.map(({ text }) => text);

  test.each([
    [
      'a line of a file',
      file('size 1'),
      file('size 2'),
      Array(2).fill('(redacted, 366 characters; line 31 differs, only numbers differ)'),
    ],
    [
      'a changed item',
      role(rule('x')),
      role(rule('y')),
      ['[…{resources: ["pods"], verbs: ["x"]}]', '[…{resources: ["pods"], verbs: ["y"]}]'],
    ],
    [
      'an added item',
      role(),
      role(rule('y')),
      ['6 items', '7 items, of which only here: [{resources: ["pods"], verbs: ["y"]}]'],
    ],
  ])('%s', (_, first, second, expected) => {
    expect(texts([first], [second])).toEqual(expected);
    expect(texts([first, second])).toEqual(expected);
  });
});
