import { describe, expect, test } from 'vitest';
import { check, clusterRole, configMap, deployment, entry, findings, managed, object, update } from './support.js';

describe('aggregated rules', () => {
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { a: 'b' } }] };

  test.each([[[]], [null], [[{ verbs: ['get'] }]]])('rules: %j fights, and is not also drift', (rules) => {
    const manifests = [clusterRole({ aggregationRule, rules })];
    const live = [clusterRole({ aggregationRule, rules: [{ verbs: ['list'] }] })];
    expect(findings(manifests)).toEqual(['will-fight aggregated-clusterrole .rules']);
    expect(findings(manifests, live)).toEqual(['will-fight aggregated-clusterrole .rules']);
  });

  test('either one alone is fine', () => {
    expect(findings([clusterRole({ aggregationRule })])).toEqual([]);
    expect(findings([clusterRole({ aggregationRule: null, rules: [] })])).toEqual([]);
  });
});

describe('replicas', () => {
  const FIGHT = ['will-fight autoscaled-replicas .spec.replicas'];
  const target = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const hpa = (spec?, metadata?) =>
    object(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      { spec: { scaleTargetRef: target, maxReplicas: 9, ...spec } },
      metadata,
    );
  const keda = object('keda.sh/v1alpha1', 'ScaledObject', { spec: { scaleTargetRef: { name: 'web' } } });
  const pinned = deployment({ replicas: 2 });

  test.each([
    ['an HPA', hpa(), 'kube-controller-manager'],
    ['KEDA', keda, 'keda'],
  ])('under %s, in the manifests or live', (_, scaler, manager) => {
    expect(findings([pinned, scaler])).toEqual(FIGHT);
    expect(findings([pinned], [scaler, deployment({ replicas: 5 })])).toEqual(FIGHT);
    expect(check([pinned, scaler]).incidents[0].actors[1].manager).toBe(manager);
  });

  test('KEDA is named rather than the HPA that it made', () => {
    expect(check([pinned], [hpa(), keda]).incidents).toMatchObject([{ actors: [{}, { manager: 'keda' }] }]);
  });

  test.each([
    ['no replicas', [deployment({}), hpa()]],
    ['null replicas', [deployment({ replicas: null }), hpa()]],
    ['another name', [pinned, hpa({ scaleTargetRef: { ...target, name: 'api' } })]],
    ['another kind', [pinned, hpa({ scaleTargetRef: { ...target, kind: 'StatefulSet' } })]],
    ['another group', [pinned, hpa({ scaleTargetRef: { ...target, apiVersion: 'example.com/v1' } })]],
    ['another namespace', [pinned, hpa({}, { namespace: 'other' })]],
    ['a range of that one number', [pinned, hpa({ minReplicas: 2, maxReplicas: 2 })]],
    ['zero, which switches an HPA off', [deployment({ replicas: 0 }), hpa()]],
  ])('no fight with %s', (_, manifests) => {
    expect(findings(manifests)).toEqual([]);
  });

  test('a live scaler that the manifests point elsewhere does not count', () => {
    const moved = hpa({ scaleTargetRef: { ...target, name: 'api' } });
    expect(findings([pinned, moved], [hpa()])).toEqual(['drift .spec.scaleTargetRef.name']);
  });

  test('a write through /scale shows a scaler that the dump lacks, unless a person made it', () => {
    const scaledBy = (manager) => [
      managed(
        deployment({ replicas: 5 }),
        entry('helm', {}),
        update(manager, { spec: { replicas: {} } }, { subresource: 'scale' }),
      ),
    ];
    expect(findings([pinned], scaledBy('kube-controller-manager'))).toEqual(FIGHT);
    expect(findings([pinned], scaledBy('kubectl'))).toEqual(['drift .spec.replicas']);
  });

  test('an ignore rule leaves the finding out, and counts it', () => {
    const ignoring = (rule) => ({ settings: { ignore: [{ name: 'accepted', ...rule }] } });
    const result = check([pinned, hpa()], undefined, ignoring({ object: 'w*', fields: ['.spec.replicas'] }));
    expect(result).toMatchObject({ incidents: [], checked: { ignored: 1 } });
    expect(findings([pinned, hpa()], undefined, ignoring({ fields: ['.spec.paused'] }))).toEqual(FIGHT);
    expect(findings([pinned, hpa()], undefined, ignoring({ namespace: 'other' }))).toEqual(FIGHT);
    const notesFor = (resource) => String(check([pinned, hpa()], undefined, ignoring({ resource })).notes);
    expect(notesFor('deployment')).toContain('"accepted" matched no object');
    expect(notesFor('deployments.apps')).not.toContain('accepted');
    expect(findings([pinned, hpa()], undefined, ignoring({ resource: 'deployments.apps' }))).toEqual([]);
  });
});

describe('caBundle', () => {
  const inject = { annotations: { 'cert-manager.io/inject-ca-from': 'shop/ca' } };
  const webhooks = (caBundle, metadata?) =>
    object(
      'admissionregistration.k8s.io/v1',
      'MutatingWebhookConfiguration',
      { webhooks: [{ name: 'a.example.com', clientConfig: { caBundle } }] },
      metadata,
    );
  const conversion = { webhook: { clientConfig: { caBundle: 'Cg==' } } };

  test.each([
    [webhooks('Cg==', inject), '.webhooks[name=a.example.com].clientConfig.caBundle'],
    [object('apiregistration.k8s.io/v1', 'APIService', { spec: { caBundle: 'Cg==' } }, inject), '.spec.caBundle'],
    [
      object(
        'apiextensions.k8s.io/v1',
        'CustomResourceDefinition',
        { spec: { conversion } },
        { annotations: { 'service.beta.openshift.io/inject-cabundle': 'true' } },
      ),
      '.spec.conversion.webhook.clientConfig.caBundle',
    ],
  ])('pinned beside an injection annotation', (manifest, path) => {
    expect(findings([manifest])).toEqual([`will-fight injected-field ${path}`]);
  });

  test('no fight when either is missing', () => {
    expect(findings([webhooks('Cg==')])).toEqual([]);
    expect(findings([webhooks('Cg==', { annotations: { 'cert-manager.io/inject-apiserver-ca': 'false' } })])).toEqual(
      [],
    );
    expect(findings([webhooks(undefined, inject)], [webhooks('Y2E=', inject)])).toEqual([]);
    expect(findings([webhooks('', inject)], [webhooks('Y2E=', inject)])).toEqual([]);
  });
});

describe('a field that another manager owns', () => {
  const manifests = [configMap({ a: '1', b: '1', size: '1' })];
  const takenBy = (manager, minute = 5, size = '2') => [
    managed(
      configMap({ a: '1', b: '1', size }),
      entry('ci', { data: { a: {}, b: {} } }, { minute: 3 }),
      update(manager, { data: { size: {} } }, { minute }),
    ),
  ];

  test('a controller with another value fights the manager that owns most', () => {
    expect(check(manifests, takenBy('redis-operator')).incidents).toMatchObject([
      {
        kind: 'will-fight',
        cause: null,
        confidence: 'proven',
        actors: [{ manager: 'ci' }, { manager: 'redis-operator' }],
      },
    ]);
  });

  test('with the same value it does not', () => {
    expect(findings(manifests, takenBy('redis-operator', 5, '1'))).toEqual([]);
  });

  test('an unknown program is suspected if it wrote after the applier, and proven once configured', () => {
    expect(check(manifests, takenBy('tuner')).incidents).toMatchObject([
      { kind: 'will-fight', confidence: 'suspected' },
    ]);
    expect(findings(manifests, takenBy('tuner', 1))).toEqual(['drift .data.size']);
    expect(check(manifests, takenBy('tuner', 1), { settings: { liveManagers: ['tun*'] } }).incidents).toMatchObject([
      { kind: 'will-fight', confidence: 'proven' },
    ]);
  });

  test.each(['kubectl-edit', 'kubectl-patch', 'k9s', 'helm'])('%s only causes drift', (manager) => {
    expect(findings(manifests, takenBy(manager))).toEqual(['drift .data.size']);
  });

  test('--field-manager names the applier', () => {
    expect(findings(manifests, takenBy('redis-operator'), { fieldManager: 'redis-operator' })).toEqual([
      'drift .data.size',
    ]);
  });

  test('a reconciler is the applier of its own objects, and an opponent to any other', () => {
    const live = [managed(configMap({ size: '2' }), entry('argocd-controller', { data: { size: {} } }))];
    expect(findings([configMap({ size: '1' })], live)).toEqual(['drift .data.size']);
    expect(findings([configMap({ size: '1' })], live, { fieldManager: 'helm' })).toEqual([
      'will-fight shared-ownership .data.size',
    ]);
  });

  test('a client-side applier that adopted an object does not fight its own pull request', () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
    const live = managed(
      configMap({ a: '1', b: '1', size: '2' }, { annotations }),
      update('helm', { data: { a: {}, b: {} } }),
      update(
        'argocd-controller',
        { data: { size: {} }, metadata: { annotations: { [Object.keys(annotations)[0]]: {} } } },
        { minute: 5 },
      ),
    );
    expect(check(manifests, [live]).incidents).toMatchObject([
      { kind: 'drift', actors: [{ manager: 'argocd-controller' }] },
    ]);
  });

  test('a reconciler is a rival only until the applier takes over', () => {
    expect(findings(manifests, takenBy('helm-controller', 5))).toEqual(['will-fight shared-ownership .data.size']);
    expect(findings(manifests, takenBy('helm-controller', 1))).toEqual(['drift .data.size']);
  });

  test('a controller that has won every field is still not the applier', () => {
    const live = managed(
      configMap({ size: '2' }),
      update('helm', { data: { '.': {} } }),
      update('redis-operator', { data: { size: {} } }),
    );
    expect(findings([configMap({ size: '1' })], [live])).toEqual(['will-fight .data.size']);
  });

  test('an addition inside a value that is owned whole fights', () => {
    const selecting = (...keys) =>
      object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', {
        webhooks: [{ name: 'a', namespaceSelector: { matchExpressions: keys.map((key) => ({ key })) } }],
      });
    const owning = (fields) => ({ webhooks: { 'k:{"name":"a"}': fields } });
    const live = managed(
      selecting('team', 'control-plane'),
      entry('helm', owning({ name: {} })),
      update('admissionsenforcer', owning({ namespaceSelector: {} })),
    );
    expect(findings([selecting('team')], [live])).toEqual([
      'will-fight injected-field .webhooks[name=a].namespaceSelector.matchExpressions',
    ]);
  });
});

describe('another owner', () => {
  const argo = (name) => ({ annotations: { 'argocd.argoproj.io/tracking-id': `${name}:/ConfigMap:shop/web` } });
  const flux = (name, namespace?) => ({
    labels: { 'kustomize.toolkit.fluxcd.io/name': name, 'kustomize.toolkit.fluxcd.io/namespace': namespace },
  });
  const helm = (name) => ({ annotations: { 'meta.helm.sh/release-name': name } });
  const instance = (name) => ({ labels: { 'app.kubernetes.io/instance': name } });
  const compare = (declared, live) => check([configMap({}, declared)], [configMap({}, live)]).incidents;

  test.each([
    ['Application', argo('a'), argo('b'), ['a', 'b']],
    ['Kustomization', flux('a', 'x'), flux('b', 'x'), ['a', 'b']],
    ['namespace of a Kustomization', flux('a', 'x'), flux('a', 'y'), ['a', 'a']],
    ['release', helm('a'), helm('b'), ['a', 'b']],
    ['release, named by its instance label', instance('a'), { ...instance('b'), ...helm('b') }, ['a', 'b']],
    ['tool', flux('a', 'x'), argo('b'), ['a', 'b']],
  ])('another %s fights, and its marks are not also drift', (_, declared, live, names) => {
    expect(compare(declared, live)).toMatchObject([
      { kind: 'will-fight', cause: 'shared-ownership', actors: names.map((name) => ({ owner: { name } })) },
    ]);
  });

  test.each([
    ['the same owner', flux('a'), flux('a', 'x')],
    ['a manifest that names none', {}, argo('b')],
    ['a chart under an Application of another name', instance('a'), { ...instance('a'), ...argo('b') }],
    ['marks from before an adoption', flux('a', 'x'), { ...flux('a', 'x'), ...helm('old') }],
  ])('no fight for %s', (_, declared, live) => {
    expect(compare(declared, live)).toEqual([]);
  });
});
