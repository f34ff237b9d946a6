// Loops that no single field of a single object shows, each with its healthy twin.
import { argo, builtIn, controller, flux, hpa, kubectl, kubelet, object } from '../support/log.js';
import { annotated, configMap, containerOf, deployment, ownedBy, widget } from '../support/objects.js';
import { evict, suffix, upgrade, workload } from './unusual.js';

const admin = kubectl('kubectl-create', 'admin');
const [operator, other] = ['operator', 'other'].map((name) => controller(name));
const onStatus = { subresource: 'status' };
const thing = widget('team/w');
const api = deployment('team/api');

export function repeat(target, seconds, count, write) {
  return (log) => {
    log.create(admin, target);
    log.every(seconds, count, (i) => write(log, i));
  };
}

const reports = (seconds, count, statusOf) =>
  repeat(thing, seconds, count, (log, i) => log.patch(operator, thing, { status: statusOf(i, log) }, onStatus));

const rewrites = (target, seconds) =>
  repeat(target, seconds, 300, (log) =>
    log.update(operator, target, (live) => Object.assign(live.data, { at: log.timestamp() })),
  );

/** Each of `count` objects, in a namespace of its own, is written every `seconds` for six minutes. */
export function spread(count, seconds, write = (log, target) => log.update(operator, target, () => {})) {
  return (log) => {
    const targets = Array.from({ length: count }, (_, i) => widget(`tenant-${i}/w`));
    for (const target of targets) log.create(admin, target);
    log.every(seconds / count, (360 * count) / seconds, (i) => write(log, targets[i % count], i));
  };
}

function evictions(evictor, nodeOf) {
  return (log) => {
    const start = workload(log, 1);
    let pod = start(nodeOf(0));
    log.every(300, 12, (i) => {
      evict(log, evictor, pod);
      pod = start(nodeOf(i + 1));
    });
  };
}

function children(seconds, act) {
  return repeat(thing, seconds, 30, (log, i) => {
    const spec = { containers: [{ name: 'worker' }] };
    const pod = object('v1', 'Pod', `team/w-${suffix(i)}`, { metadata: ownedBy(log.live(thing)), spec });
    log.create(operator, pod);
    log.wait(seconds / 2);
    act?.(log, pod);
    log.delete(operator, pod);
  });
}

function toggles(actor, seconds, stay) {
  return repeat(thing, seconds, 12, (log) => {
    log.patch(actor, thing, { spec: { readOnly: true } });
    log.wait(stay);
    log.patch(actor, thing, { spec: { readOnly: false } });
  });
}

const requests = (seconds) =>
  repeat(thing, seconds, 40, (log) => {
    log.patch(other, thing, annotated('proxy.example/retry', '3'));
    log.patch(operator, thing, annotated('proxy.example/retry', null));
  });

const recreates = (seconds) =>
  repeat(thing, seconds, 30, (log) => {
    log.delete(operator, thing);
    log.create(operator, thing);
  });

function leaks(spec) {
  const owner = widget('team/db', { spec });
  return repeat(owner, 2, 90, (log, i) =>
    log.create(operator, configMap(`team/db-${i}`, {}, ownedBy(log.live(owner)))),
  );
}

/** `blind` is what is suspected without bodies. */
export const WIDER_LOOPS = [
  {
    title: 'a pod that is evicted and put back',
    play: evictions(controller('descheduler'), () => 'a'),
    expected: { kind: 'replacement-loop', name: 'api', managers: ['descheduler', 'kube-controller-manager'] },
    blind: 'replacement-loop',
  },
  {
    title: 'a pod that an autoscaler chases over ever new nodes',
    play: evictions(controller('karpenter'), (i) => `node-${i}`),
    expected: { kind: 'replacement-loop', name: 'api' },
    blind: 'replacement-loop',
  },
  {
    title: "a StatefulSet's pod that its node refuses",
    play(log) {
      const [set, sets] = [object('apps/v1', 'StatefulSet', 'team/db'), builtIn('statefulset-controller')];
      repeat(set, 2, 30, () => {
        const pod = object('v1', 'Pod', 'team/db-0', { metadata: ownedBy(log.live(set)), spec: { nodeName: 'full' } });
        log.create(sets, pod);
        log.patch(kubelet, pod, { status: { phase: 'Failed' } }, onStatus);
        log.delete(sets, pod);
      })(log);
    },
    expected: { kind: 'replacement-loop', name: 'db', managers: ['kube-controller-manager', 'kubelet'] },
  },
  {
    title: 'an operator that is never content with its pod',
    play: children(6),
    expected: { kind: 'replacement-loop', name: 'w', managers: ['operator'] },
  },
  {
    title: 'a revision every five minutes that changes nothing',
    play: (log) => log.every(300, 14, (i) => upgrade(log, i + 1, api)),
    expected: { kind: 'replacement-loop', name: 'sh.helm.release.v1.api.v*' },
  },
  {
    title: 'a volume that comes back under a new name',
    play: repeat(api, 600, 6, (log, i) => {
      log.update(other, api, (live) =>
        Object.assign(live.spec.template.spec, { volumes: [{ name: `tmp-${suffix(i)}` }] }),
      );
      log.update(operator, api, (live) => delete live.spec.template.spec.volumes);
    }),
    expected: { kind: 'ping-pong', fields: ['.spec.template.spec.volumes'] },
    blind: 'ping-pong',
  },
  {
    title: 'a counter in a status',
    play: reports(0.5, 260, (i, log) => ({ retryCount: i, at: log.timestamp() })),
    expected: { kind: 'hot-loop', cause: null, fields: ['.status.retryCount'] },
    blind: 'hot-loop',
  },
  {
    title: 'an error text with a new port',
    play: reports(4, 90, (i) => ({ note: `read tcp 10.0.0.4:${32_768 + i * 7}: reset` })),
    expected: { kind: 'hot-loop', fields: ['.status.note'] },
    blind: 'hot-loop',
  },
  {
    title: 'a gauge that is published every second',
    play: reports(1, 260, (i) => ({ connections: 100 + ((i * i) % 7) + (i % 3) * 10 })),
    expected: { kind: 'churn', fields: ['.status.connections'] },
    blind: 'hot-loop',
  },
  {
    title: 'no-ops that are spread over many namespaces',
    play: spread(30, 20),
    expected: { kind: 'hot-loop', cause: 'no-op', name: '', managers: ['operator'] },
    blind: 'hot-loop',
  },
  {
    title: 'times that are stamped on many objects',
    play: spread(30, 20, (log, target) => log.patch(operator, target, { status: { at: log.timestamp() } }, onStatus)),
    expected: { kind: 'hot-loop', cause: 'timestamp-only', name: '', fields: ['.status.at'] },
  },
  {
    title: 'a ConfigMap that is named like a lock, and written far faster than one',
    play: rewrites(configMap('team/leader'), 0.2),
    expected: { kind: 'hot-loop', cause: 'timestamp-only' },
    blind: 'hot-loop',
  },
  {
    title: 'an Application whose status is stamped five times a second',
    play(log) {
      const app = object('argoproj.io/v1alpha1', 'Application', 'argocd/shop');
      const actor = { ...argo, manager: 'argocd-application-controller' };
      repeat(app, 0.2, 260, () => log.patch(actor, app, { status: { reconciledAt: log.timestamp() } }))(log);
    },
    expected: { kind: 'hot-loop', fields: ['.status.reconciledAt'] },
    blind: 'churn',
  },
  {
    title: 'a request and its removal every second',
    play: requests(1),
    expected: { kind: 'ping-pong' },
    blind: 'ping-pong',
  },
  {
    title: 'an object that its operator recreates every 20 s',
    play: recreates(20),
    expected: { kind: 'recreate-loop' },
    blind: 'recreate-loop',
  },
  {
    title: 'leaked children of an owner with a limit',
    play: leaks({ connectionLimit: 5000 }),
    expected: { kind: 'create-storm' },
  },
  {
    title: 'copies of one Secret under generated names',
    play: (log) =>
      log.every(2, 150, (i) =>
        log.create(
          operator,
          object('v1', 'Secret', `team/login-${suffix(i)}`, { metadata: { generateName: 'login-' } }),
        ),
      ),
    expected: { kind: 'create-storm', name: 'login-*' },
  },
  {
    title: 'a switch that is undone at once, every hour',
    play: toggles(operator, 3600, 0),
    expected: { kind: 'flapping' },
  },
  {
    title: 'a rival that the audit policy leaves out',
    play: repeat(thing, 30, 8, (log, i) => {
      log.patch(flux, thing, { spec: { size: 2 } });
      log.events.pop();
      log.patch(other, thing, { status: { seen: i } }, onStatus);
      log.patch(operator, thing, { spec: { size: 1 } });
    }),
    expected: { kind: 'ping-pong', fields: ['.spec.size'], managers: ['', 'operator'] },
  },
  {
    title: 'two scalers that each insist on a count',
    play: repeat(api, 60, 8, (log) => {
      log.scale(controller('keda'), api, 4);
      log.wait(12);
      log.scale(hpa, api, 2);
    }),
    expected: { kind: 'ping-pong', cause: 'autoscaled-replicas' },
    blind: 'ping-pong',
  },
];

export const WIDER_HEALTHY = [
  {
    title: 'a person who evicts a pod again and again',
    play: evictions(kubectl(undefined), () => 'a'),
    excuse: 'by-hand',
  },
  {
    title: 'pods that each do one job',
    play: children(6, (log, pod) => log.patch(kubelet, pod, { status: { phase: 'Succeeded' } }, onStatus)),
    excuse: 'job-runs',
  },
  {
    title: 'a real release every five minutes',
    play: (log) =>
      log.every(300, 14, (i) => upgrade(log, i + 1, deployment('team/api', { container: { image: `app:${i}` } }))),
    excuse: 'rollout',
  },
  {
    title: 'rows that near their total',
    play: reports(0.5, 260, (i) => ({ rows: 7 * i, totalRows: 90_000 })),
    excuse: 'progress',
    needsBodies: true,
  },
  {
    title: 'a bare count of rows, until the import completes',
    play: reports(0.5, 260, (i) => ({ rows: i, phase: i < 259 ? 'Running' : 'Completed' })),
    excuse: 'finished',
    needsBodies: true,
  },
  { title: 'a minute of busy writing', play: reports(1, 70, (i) => ({ rows: i })), excuse: 'brief', needsBodies: true },
  { title: 'many objects that are polled once a minute', play: spread(40, 60), excuse: 'polling' },
  { title: 'a few objects on a short timer', play: spread(8, 30), excuse: 'resync' },
  {
    title: 'a lock in the data of a ConfigMap',
    play: rewrites(configMap('team/app-leader'), 1),
    excuse: 'leader-lock',
  },
  { title: 'a request and its removal every minute', play: requests(60), excuse: 'hand-off', needsBodies: true },
  { title: 'an object that its operator recreates every minute', play: recreates(60), excuse: 'own-replacement' },
  { title: 'as many children as the owner asks for', play: leaks({ replicas: 90 }), excuse: 'asked-for' },
  { title: 'an hourly backup that pauses a database', play: toggles(operator, 3600, 240), excuse: 'schedule' },
  {
    title: 'a person who switches an image while debugging',
    play: repeat(api, 0, 12, (log, i) => {
      log.wait([60, 400, 90, 900, 200][i % 5]);
      log.update(kubectl('kubectl-set'), api, (live) => Object.assign(containerOf(live), { image: `app:${i % 2}` }));
    }),
    excuse: 'by-hand',
  },
];
