// One entry is one fight: what happens, and the single incident that it must give.
import { createHash } from 'node:crypto';
import { argo, builtIn, controller, flux, hpa, kubectl, kubelet, object } from '../support/log.js';
import {
  annotated,
  condition,
  configMap,
  containerOf,
  deployment,
  labelled,
  mutatedBy,
  ownedBy,
  owning,
  widget,
} from '../support/objects.js';

const [left, right, third] = ['left', 'right', 'third'].map((name) => controller(name));
const admin = kubectl('kubectl-create', 'admin');
const onStatus = { subresource: 'status' };
const token = (seed) => createHash('sha1').update(String(seed)).digest('hex');
const tracked = (app, target) => ({
  ...target,
  metadata: { ...target.metadata, annotations: { 'argocd.argoproj.io/tracking-id': `${app}:/x:y/z` } },
});

/** `left` and `right` each merge their own patch into a ConfigMap, round after round. */
export function duel({
  seconds = 20,
  rounds = 8,
  first = () => ({ data: { mode: 'a' } }),
  second = () => ({ data: { mode: 'b' } }),
  between = () => {},
} = {}) {
  return (log) => {
    const target = configMap('team/settings');
    log.create(admin, target);
    log.every(seconds, rounds, (i) => {
      log.patch(left, target, first(i));
      log.wait(0.3);
      log.patch(right, target, second(i));
      between(log, target, i);
    });
  };
}
const DUEL = { kind: 'ping-pong', cause: null, fields: ['.data.mode'], managers: ['left', 'right'] };

export function replicaFight(log) {
  const app = tracked('web', deployment('shop/web', { replicas: 1 }));
  const [deployments, replicaSets] = [builtIn('deployment-controller'), builtIn('replicaset-controller')];
  log.apply(argo, app);
  const set = object('apps/v1', 'ReplicaSet', 'shop/web-5d8f7c6b9', {
    metadata: ownedBy(log.live(app)),
    spec: { replicas: 1 },
  });
  log.create(deployments, set);
  const follow = (replicas) => {
    log.patch(deployments, set, { spec: { replicas } });
    log.patch(deployments, app, { status: { replicas } }, onStatus);
  };
  log.every(30, 12, (i) => {
    const pod = object('v1', 'Pod', `shop/web-5d8f7c6b9-${i}`, { metadata: ownedBy(log.live(set)) });
    log.scale(hpa, app, 2);
    follow(2);
    log.create(replicaSets, pod);
    log.wait(10);
    log.apply(argo, app);
    follow(1);
    log.delete(replicaSets, pod);
    log.delete(kubelet, pod);
  });
}

export function adoption({
  applier = flux,
  predecessor = 'old-tool',
  operation = 'Apply',
  dryRun = true,
  afterwards = () => {},
} = {}) {
  return (log) => {
    const declared = widget('team/feed', { spec: { url: 'https://feed.example' } });
    const old = { spec: { url: 'https://feed.example', proxy: { host: 'proxy.example' } } };
    const managedFields = [owning(predecessor, operation, log.timestamp(), old)];
    log.apply(kubectl(predecessor), { ...declared, ...old }, { managedFields: [...managedFields] });
    log.wait(600);
    managedFields.push(owning(applier.manager, 'Apply', log.timestamp(), { spec: declared.spec }));
    log.every(600, 3, () => log.apply(applier, declared, { dryRun, managedFields }));
    afterwards(log, declared, managedFields);
  };
}

export function repeatedResource(log) {
  const app = object('argoproj.io/v1alpha1', 'Application', 'argocd/broker');
  log.create(admin, app);
  const message = 'Resource /ConfigMap/queue/settings appeared 2 times among application resources.';
  log.patch(argo, app, { status: { conditions: [{ type: 'RepeatedResourceWarning', message }] } });
  log.idle(7200);
  return app;
}

function loop(target, seconds, count, write, actor = left) {
  return (log) => {
    log.create(actor, target);
    log.every(seconds, count, (i) => write(log, target, i));
  };
}

function recreate(target, creator, deleter, seconds = 60, rounds = 5) {
  return loop(
    target,
    seconds,
    rounds,
    (log) => {
      log.delete(deleter, target);
      log.wait(1);
      log.create(creator, target);
    },
    creator,
  );
}

const job = object('batch/v1', 'Job', 'team/migrate');
const memory = (size) => ({ spec: { resources: { memory: size } } });

export const FIGHTS = [
  { title: 'two operators on one key', play: duel(), expected: DUEL, withoutBodies: true },
  { title: 'a round every 200 ms', play: duel({ seconds: 0.2, rounds: 400 }), expected: DUEL, withoutBodies: true },
  {
    title: 'a round every four hours',
    play: duel({ seconds: 14_400, rounds: 7 }),
    expected: DUEL,
    withoutBodies: true,
  },
  {
    title: 'presence against absence',
    play: duel({ first: () => labelled('team', 'blue'), second: () => labelled('team', null) }),
    expected: { ...DUEL, fields: ['.metadata.labels.team'] },
  },
  {
    title: 'a side that never repeats a value',
    play: duel({ first: (i) => ({ data: { mode: token(i) } }) }),
    expected: { ...DUEL, cause: 'regenerated-value' },
  },
  {
    title: 'two sides that never repeat a value',
    play: duel({
      rounds: 10,
      first: (i) => ({ data: { mode: token(i) } }),
      second: (i) => ({ data: { mode: token(-i - 1) } }),
    }),
    expected: { ...DUEL, cause: 'regenerated-value' },
  },
  {
    title: 'a counter and a time that move with the contested field',
    play: duel({
      seconds: 5,
      rounds: 20,
      first: (i) => ({ data: { mode: 'a', serial: `${2 * i}`, at: `${1772442000 + 2 * i}` } }),
      second: (i) => ({ data: { mode: 'b', serial: `${2 * i + 1}`, at: `${1772442001 + 2 * i}` } }),
    }),
    expected: DUEL,
  },
  {
    title: 'a slow fight on a busy object',
    play: duel({
      seconds: 600,
      between: (log, target, round) =>
        log.every(7, 80, (i) =>
          log.patch(third, target, {
            data: { [`seen-${round}-${i % 70}`]: `${i}`, [`seen-${round - 1}-${i % 70}`]: null },
          }),
        ),
    }),
    expected: DUEL,
    withoutBodies: true,
  },
  {
    title: 'a person who touches the field once is no party',
    play: duel({
      between: (log, target, i) => i === 4 && log.patch(kubectl('kubectl-edit'), target, { data: { mode: 'c' } }),
    }),
    expected: DUEL,
    withoutBodies: true,
  },
  {
    title: 'three parties',
    play: duel({ between: (log, target) => log.patch(third, target, { data: { mode: 'c' } }) }),
    expected: { ...DUEL, managers: ['left', 'right', 'third'] },
    withoutBodies: true,
  },
  {
    title: 'rounds that back off',
    play(log) {
      const target = configMap('team/settings');
      log.create(admin, target);
      for (const pause of [2, 6, 18, 54, 170, 520, 1600, 1600]) {
        log.patch(left, target, { data: { mode: 'a' } });
        log.patch(right, target, { data: { mode: 'b' } });
        log.idle(pause);
      }
    },
    expected: DUEL,
    withoutBodies: true,
  },
  {
    title: 'a fight that has ended',
    play(log) {
      duel()(log);
      log.idle(301);
    },
    expected: { ...DUEL, status: 'resolved' },
    withoutBodies: true,
  },
  {
    title: 'two programs that are both called manager',
    play: loop(
      widget('team/w'),
      20,
      6,
      (log, target) => {
        for (const name of ['one', 'two'])
          log.patch(controller(name, { userAgent: 'manager/v0.0.0' }), target, { spec: { by: name } });
      },
      admin,
    ),
    expected: { ...DUEL, fields: ['.spec.by'], managers: ['manager', 'manager'] },
    withoutBodies: true,
  },
  {
    title: 'two controllers on a status field',
    play: loop(widget('team/w'), 45, 6, (log, target) => {
      log.patch(left, target, { status: { conditions: [condition('Ready', 'True')] } }, onStatus);
      log.patch(right, target, { status: { conditions: [condition('Ready', 'False')] } }, onStatus);
    }),
    expected: { ...DUEL, fields: ['.status.conditions[type=Ready].status'] },
    withoutBodies: true,
  },
  {
    title: 'a sidecar that one adds and the other removes',
    play: loop(deployment('team/api'), 60, 5, (log, target) => {
      log.update(left, target, (live) => live.spec.template.spec.containers.push({ name: 'proxy', image: 'proxy:1' }));
      log.update(right, target, (live) => live.spec.template.spec.containers.pop());
    }),
    expected: { ...DUEL, fields: ['.spec.template.spec.containers[name=proxy]'] },
    withoutBodies: true,
  },
  {
    title: 'an applier that empties aggregated rules',
    play: loop(
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'viewer', { aggregationRule: {}, rules: [] }),
      600,
      6,
      (log, role) => {
        log.apply(flux, role, { dryRun: true });
        log.apply(flux, role);
        const aggregator = builtIn('clusterrole-aggregation-controller', {
          manager: 'clusterrole-aggregation-controller',
        });
        log.apply(aggregator, { ...role, rules: [{ verbs: ['get'] }] });
      },
    ),
    expected: {
      kind: 'ping-pong',
      cause: 'aggregated-clusterrole',
      fields: ['.rules'],
      managers: ['clusterrole-aggregation-controller', 'kustomize-controller'],
    },
    withoutBodies: true,
  },
  {
    title: 'Argo CD against an autoscaler, with the churn that follows',
    play: replicaFight,
    expected: {
      kind: 'ping-pong',
      cause: 'autoscaled-replicas',
      name: 'web',
      fields: ['.spec.replicas'],
      managers: ['argocd-controller', 'kube-controller-manager'],
    },
    withoutBodies: true,
  },
  {
    title: 'a script that pins replicas through /scale',
    play: loop(deployment('team/api'), 60, 6, (log, target, i) => {
      log.scale(hpa, target, 4 + (i % 2));
      log.scale(left, target, 2);
    }),
    expected: { kind: 'ping-pong', cause: 'autoscaled-replicas', managers: ['kube-controller-manager', 'left'] },
  },
  {
    title: 'a pinned CA bundle',
    play: loop(
      object('apiregistration.k8s.io/v1', 'APIService', 'v1.things.example', { spec: { caBundle: 'Cg==' } }),
      180,
      5,
      (log, target) => {
        log.apply(flux, target);
        log.patch(controller('cert-manager-cainjector'), target, { spec: { caBundle: token(1) } });
      },
    ),
    expected: { kind: 'ping-pong', cause: 'injected-field', fields: ['.spec.caBundle'] },
    withoutBodies: true,
  },
  {
    title: 'two Kustomizations that hold one object',
    play: loop(configMap('team/shared'), 300, 10, (log, _, i) =>
      log.apply(
        flux,
        configMap('team/shared', {}, labelled('kustomize.toolkit.fluxcd.io/name', i % 2 ? 'base' : 'apps').metadata),
      ),
    ),
    expected: {
      kind: 'ping-pong',
      cause: 'shared-ownership',
      managers: ['kustomize-controller', 'kustomize-controller'],
    },
  },
  {
    title: 'two pods of one controller',
    play: loop(
      widget('team/w'),
      15,
      8,
      (log, target) => {
        for (const pod of ['left-0', 'left-1'])
          log.patch(controller('left', { pod }), target, { spec: { servedBy: pod } });
      },
      admin,
    ),
    expected: { kind: 'ping-pong', cause: 'competing-replicas', managers: ['left', 'left'] },
    withoutBodies: true,
  },
  {
    title: 'one amount in two spellings',
    play: loop(widget('team/w'), 30, 6, (log, target) => {
      log.patch(left, target, memory('1Gi'));
      log.patch(right, target, memory('1024Mi'));
    }),
    expected: { ...DUEL, cause: 'equivalent-values', fields: ['.spec.resources.memory'] },
  },
  {
    title: 'an empty list against none',
    play: loop(widget('team/w'), 30, 6, (log, target, i) =>
      log.patch(left, target, { spec: { peers: i % 2 ? [] : null } }),
    ),
    expected: { kind: 'flapping', cause: 'equivalent-values', fields: ['.spec.peers'] },
  },
  {
    title: 'one writer that alternates, across a restart of its pod',
    play: loop(widget('team/w'), 40, 14, (log, target, i) =>
      log.patch(controller('left', { pod: `left-${i > 6}` }), target, { spec: { tier: i % 2 ? 'hot' : 'cold' } }),
    ),
    expected: { kind: 'flapping', cause: null, fields: ['.spec.tier'], managers: ['left'] },
  },
  {
    title: 'a keyed list in an order that never recurs',
    play: loop(deployment('team/api'), 300, 7, (log, target, i) =>
      log.update(left, target, (live) => {
        containerOf(live).env = Array.from({ length: 9 }, (_, n) => ({ name: `V${(n + i) % 9}`, value: 'x' }));
      }),
    ),
    expected: { kind: 'flapping', cause: 'order-only', fields: ['.spec.template.spec.containers[name=app].env'] },
  },
  {
    title: "a Secret's lines in another order",
    play: loop(object('v1', 'Secret', 'team/users'), 60, 7, (log, target, i) =>
      log.patch(left, target, { data: { users: btoa(i % 2 ? 'ann=1\nbo=2\n' : 'bo=2\nann=1\n') } }),
    ),
    expected: { kind: 'flapping', cause: 'order-only', fields: ['.data.users'] },
  },
  {
    title: 'one apply run that writes an object twice',
    play: loop(configMap('team/twice'), 3 * 3600, 6, (log) => {
      for (const level of ['info', 'debug']) log.apply(kubectl('kubectl', 'ci'), configMap('team/twice', { level }));
    }),
    expected: { kind: 'flapping', cause: 'duplicate-manifest', fields: ['.data.level'] },
  },
  {
    title: 'a status that wakes its own controller',
    play: loop(widget('team/w'), 0.5, 200, (log, target, i) =>
      log.patch(left, target, { status: { phase: i % 2 ? 'Ready' : 'Reconciling' } }, onStatus),
    ),
    expected: { kind: 'flapping', fields: ['.status.phase'] },
    withoutBodies: 'hot-loop',
  },
  {
    title: 'updates that store nothing',
    play: loop(configMap('team/same'), 2, 100, (log, target) => log.update(left, target, () => {})),
    expected: { kind: 'hot-loop', cause: 'no-op', fields: [], managers: ['left'] },
    withoutBodies: true,
  },
  {
    title: 'a quantity that the server spells its own way',
    play: loop(widget('team/w'), 1, 100, (log, target) =>
      log.patch(left, target, memory('2048Mi'), { admit: (stored) => Object.assign(stored, memory('2Gi')) }),
    ),
    expected: { kind: 'hot-loop', cause: 'equivalent-values', fields: ['.spec.resources.memory'] },
    withoutBodies: true,
  },
  {
    title: 'a timestamp in an annotation',
    play: loop(widget('team/w'), 4, 70, (log, target) =>
      log.patch(left, target, annotated('synced', `at ${log.timestamp()}`)),
    ),
    expected: { kind: 'hot-loop', cause: 'timestamp-only', fields: ['.metadata.annotations.synced'] },
    withoutBodies: true,
  },
  {
    title: 'a new password on every reconcile',
    play: loop(object('v1', 'Secret', 'team/db'), 1, 90, (log, target, i) =>
      log.patch(left, target, { data: { password: btoa(token(i)) } }),
    ),
    expected: { kind: 'hot-loop', cause: 'regenerated-value', fields: ['.data.password'] },
    withoutBodies: true,
  },
  ...[1, 300].map((seconds) => ({
    title: `a webhook that undoes a write every ${seconds} s`,
    play: loop(deployment('team/api'), seconds, 70, (log, target) =>
      log.update(left, target, (live) => Object.assign(containerOf(live), { image: 'app:1' }), {
        admit: (stored) => Object.assign(containerOf(stored), { image: 'mirror/app:1' }),
        annotations: mutatedBy('mirror', '/spec/template/spec/containers/0/image', 'mirror/app:1'),
      }),
    ),
    expected: {
      kind: 'hot-loop',
      cause: 'mutating-webhook',
      fields: ['.spec.template.spec.containers[name=app].image'],
    },
  })),
  {
    title: 'one prunes what the other creates',
    play: recreate(configMap('team/extra'), left, argo),
    expected: { kind: 'recreate-loop', managers: ['argocd-application-controller', 'left'] },
    withoutBodies: true,
  },
  {
    title: 'a Job that its TTL deletes and Flux creates again',
    play: recreate(job, flux, builtIn('ttl-after-finished-controller'), 600),
    expected: { kind: 'recreate-loop', managers: ['kube-controller-manager', 'kustomize-controller'] },
    withoutBodies: true,
  },
  {
    title: 'a child that the garbage collector takes for an orphan',
    play: recreate(
      configMap('team/child', {}, ownedBy(widget('other/w', { metadata: { uid: 'u1' } }))),
      left,
      builtIn('generic-garbage-collector'),
      2,
      40,
    ),
    expected: { kind: 'recreate-loop', name: 'child' },
    withoutBodies: true,
  },
  {
    title: 'a controller that replaces its own object within seconds',
    play: recreate(job, left, left, 3, 30),
    expected: { kind: 'recreate-loop', managers: ['left'] },
    withoutBodies: true,
  },
  {
    title: 'an owner that leaks children',
    play: loop(widget('team/parent', { spec: { replicas: 3 } }), 5, 60, (log, owner, i) =>
      log.create(left, configMap(`team/child-${i}`, {}, ownedBy(log.live(owner)))),
    ),
    expected: { kind: 'create-storm', name: 'parent', managers: ['left'] },
  },
  {
    title: 'a Deployment that makes ReplicaSets without end',
    play: loop(deployment('team/api'), 1, 120, (log, owner, i) =>
      log.create(
        builtIn('deployment-controller'),
        object('apps/v1', 'ReplicaSet', `team/api-${i}`, { metadata: ownedBy(log.live(owner)) }),
      ),
    ),
    expected: { kind: 'create-storm', name: 'api', managers: ['kube-controller-manager'] },
  },
  {
    title: 'a list that gains the same item each time',
    play: loop(widget('team/w', { spec: { args: [] } }), 600, 10, (log, target) =>
      log.update(left, target, (live) => live.spec.args.push('--verbose')),
    ),
    expected: { kind: 'runaway-growth', fields: ['.spec.args'], managers: ['left'] },
  },
  {
    title: 'a keyed list that gains a new item each time',
    play: loop(widget('team/w', { spec: { volumes: [] } }), 20, 30, (log, target, i) =>
      log.update(left, target, (live) => live.spec.volumes.push({ name: `v${i}` })),
    ),
    expected: { kind: 'runaway-growth', fields: ['.spec.volumes'] },
  },
  {
    title: 'a string that grows quickly',
    play: loop(widget('team/w'), 0.5, 200, (log, target, i) =>
      log.patch(left, target, { spec: { note: 'retry: '.repeat(i + 1) } }),
    ),
    expected: { kind: 'runaway-growth', fields: ['.spec.note'] },
  },
  {
    title: 'an environment variable that grows',
    play: loop(deployment('team/api'), 60, 12, (log, target, i) =>
      log.update(left, target, (live) =>
        Object.assign(containerOf(live), { env: [{ name: 'OPTS', value: ' -agent'.repeat(i + 1) }] }),
      ),
    ),
    expected: { kind: 'runaway-growth', fields: ['.spec.template.spec.containers[name=app].env[name=OPTS].value'] },
  },
  {
    title: 'conflicts from a stale cache',
    play: loop(widget('team/w'), 1, 60, (log, target) =>
      log.update(left, target, () => {}, { code: 409, status: { reason: 'Conflict' } }),
    ),
    expected: { kind: 'retry-storm', cause: 'conflicts', managers: ['left'] },
  },
  {
    title: 'a refusal every five seconds, noted in the status each time',
    play: loop(widget('team/w'), 5, 60, (log, target, i) => {
      log.patch(left, target, { spec: { class: 'b' } }, { code: 422, status: { reason: 'Invalid' } });
      log.patch(left, target, { status: { failures: i } }, onStatus);
    }),
    expected: { kind: 'retry-storm', cause: 'rejected' },
  },
  {
    title: 'a field that stays after Flux adopts, with dry runs only',
    play: adoption(),
    expected: { kind: 'leftover-fields', fields: ['.spec.proxy.host'], managers: ['kustomize-controller', 'old-tool'] },
  },
  {
    title: 'a field that Helm left and Argo CD does not declare',
    play: adoption({
      applier: argo,
      predecessor: 'helm',
      operation: 'Update',
      dryRun: false,
      afterwards: (log) => log.idle(3 * 86_400),
    }),
    expected: { kind: 'leftover-fields', managers: ['argocd-controller', 'helm'] },
  },
  {
    title: 'a leftover field that a dry run shows gone',
    play: adoption({
      afterwards: (log, declared) =>
        log.apply(flux, declared, { dryRun: true, admit: (stored) => Object.assign(stored, { spec: declared.spec }) }),
    }),
    expected: { kind: 'leftover-fields', status: 'resolved' },
  },
  {
    title: 'an object that an Application defines twice',
    play: repeatedResource,
    expected: { kind: 'duplicate-resource', name: 'broker' },
  },
  {
    title: 'a duplicate that has been removed',
    play: (log) => log.patch(argo, repeatedResource(log), { status: { conditions: null } }),
    expected: { kind: 'duplicate-resource', status: 'resolved' },
  },
  {
    title: 'a workload that is restarted for a contested ConfigMap',
    play(log) {
      const app = deployment('team/api', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
      log.create(admin, app);
      const restart = (hash) => log.patch(controller('Reloader'), app, { spec: { template: annotated('hash', hash) } });
      duel({ rounds: 12, between: () => ['a', 'b'].map(restart) })(log);
    },
    expected: { ...DUEL, name: 'settings' },
  },
  {
    title: "an owner whose status mirrors its child's fight",
    play: loop(widget('team/parent'), 2, 60, (log, owner) => {
      const child = deployment('team/child', { metadata: ownedBy(log.live(owner)) });
      log.apply(left, child);
      log.patch(left, owner, { status: { phase: 'Ready' } }, onStatus);
      log.scale(hpa, child, 5);
      log.patch(left, owner, { status: { phase: 'Scaling' } }, onStatus);
    }),
    expected: { kind: 'ping-pong', name: 'child' },
  },
  {
    title: 'a fight whose loser also meets conflicts all the time',
    play: duel({
      seconds: 2,
      rounds: 80,
      between: (log, target) => log.every(0.1, 3, () => log.update(third, target, () => {}, { code: 409 })),
    }),
    expected: DUEL,
    withoutBodies: true,
  },
];
