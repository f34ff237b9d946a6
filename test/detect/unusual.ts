// Loops and healthy patterns that are unlike those in the recordings.
import { createHash } from 'node:crypto';
import { builtIn, controller, kubectl, kubelet, object } from '../support/log.js';
import { annotated, condition, configMap, deployment, ownedBy, widget } from '../support/objects.js';

const admin = kubectl('kubectl-create', 'admin');
const [operator, other] = ['operator', 'other'].map((name) => controller(name));
const helm = { username: 'ci', userAgent: 'Helm/3.19.0', manager: 'helm' };
const onStatus = { subresource: 'status' };
const hash = (seed) => createHash('sha1').update(String(seed)).digest('hex');
/** From 0 to 1, and the same on every run. */
const chance = (seed) => Number.parseInt(hash(seed).slice(0, 6), 16) / 0x1000000;
export const suffix = (seed) =>
  Array.from({ length: 5 }, (_, i) => 'bcdfghjklmnpqrstvwxz2456789'[Math.floor(27 * chance(`${seed}.${i}`))]).join('');
const range = (length) => Array.from({ length }, (_, i) => i);
const kubeletOn = (node) => ({ ...kubelet, username: `system:node:${node}` });

export function evict(log, actor, pod) {
  const event = log.patch(actor, pod, {}, { subresource: 'eviction' });
  Object.assign(event, { verb: 'create', responseStatus: { code: 201 }, responseObject: undefined });
  log.delete(kubeletOn(log.live(pod).spec.nodeName), pod);
}

/** A Deployment with its ReplicaSet. The result starts one more of its pods on a node. */
export function workload(log, replicas) {
  const app = deployment('team/api', { replicas });
  log.create(admin, app);
  const set = object('apps/v1', 'ReplicaSet', 'team/api-5d8f7c6b9', {
    metadata: ownedBy(log.live(app)),
    spec: { replicas },
  });
  log.create(builtIn('deployment-controller'), set);
  return (nodeName) => {
    const metadata = { generateName: 'api-5d8f7c6b9-', ...ownedBy(log.live(set)) };
    const pod = object('v1', 'Pod', `team/api-5d8f7c6b9-${suffix(log.events.length)}`, {
      metadata,
      spec: { nodeName },
    });
    log.create(builtIn('replicaset-controller'), pod).objectRef.name = undefined;
    log.patch(kubeletOn(nodeName), pod, { status: { phase: 'Running' } }, onStatus);
    return pod;
  };
}

/** One run of Helm, which stores a revision and applies `manifest`. */
export function upgrade(log, revision, manifest) {
  log.create(
    helm,
    object('v1', 'Secret', `team/sh.helm.release.v1.api.v${revision}`, { data: { release: btoa(hash(revision)) } }),
  );
  log.apply(helm, manifest);
}

export const UNUSUAL_LOOPS = [
  {
    title: 'a certificate request that fails, and is made again with a new key',
    play(log) {
      const certificate = widget('team/tls');
      log.create(admin, certificate);
      log.every(45, 30, (i) => {
        const request = object('certs.example/v1', 'Request', `team/tls-${suffix(i)}`, {
          metadata: ownedBy(log.live(certificate)),
          spec: { csr: hash(i) },
        });
        log.create(operator, request);
        log.patch(other, request, { status: { phase: 'Failed' } }, onStatus);
        log.wait(40);
        log.delete(operator, request);
      });
    },
    expected: { kind: 'replacement-loop', name: 'tls' },
  },
  {
    title: 'two controllers that outbid each other on a priority',
    play(log) {
      const target = widget('team/route');
      log.create(admin, target);
      log.every(20, 80, (i) => log.patch(i % 2 ? operator : other, target, { spec: { priority: 100 + i } }));
    },
    expected: { kind: 'ping-pong', fields: ['.spec.priority'] },
  },
  {
    title: 'an annotation whose key is new on every write',
    play(log) {
      const target = widget('team/w');
      log.create(admin, target);
      log.every(2, 220, (i) =>
        log.update(operator, target, (live) =>
          Object.assign(live.metadata, annotated(`sum/${hash(i)}`, 'ok').metadata),
        ),
      );
    },
    expected: { kind: 'churn' },
  },
  {
    title: 'forty no-ops in ten seconds, every two minutes',
    play(log) {
      const target = configMap('team/rules');
      log.create(admin, target);
      log.every(120, 8, () => log.every(0.25, 40, () => log.update(operator, target, () => {})));
    },
    expected: { kind: 'hot-loop', cause: 'no-op' },
  },
  {
    title: 'a Lease that is renewed ten times a second',
    play(log) {
      const lease = object('coordination.k8s.io/v1', 'Lease', 'team/leader');
      log.create(operator, lease);
      log.every(0.1, 400, () => log.patch(operator, lease, { spec: { renewTime: log.timestamp() } }));
    },
    expected: { kind: 'hot-loop', cause: 'timestamp-only' },
  },
  {
    title: 'a workload that a controller restarts every forty seconds',
    play(log) {
      const app = deployment('team/api');
      log.create(admin, app);
      log.every(40, 45, () =>
        log.patch(operator, app, { spec: { template: annotated('restartedAt', log.timestamp()) } }),
      );
    },
    expected: { kind: 'hot-loop', name: 'api' },
  },
  {
    title: "a DaemonSet's pod that one node evicts for lack of disk",
    play(log) {
      const [set, sets] = [object('apps/v1', 'DaemonSet', 'team/agent'), builtIn('daemon-set-controller')];
      log.create(admin, set);
      log.every(30, 20, (i) => {
        const pod = object('v1', 'Pod', `team/agent-${suffix(i)}`, {
          metadata: ownedBy(log.live(set)),
          spec: { nodeName: 'worker-1' },
        });
        log.create(sets, pod);
        log.patch(kubelet, pod, { status: { phase: 'Failed', reason: 'Evicted' } }, onStatus);
        log.delete(sets, pod);
      });
    },
    expected: { kind: 'replacement-loop', name: 'agent' },
  },
  {
    title: 'a count of attempts that rises on one object in each of forty namespaces',
    play(log) {
      const targets = range(40).map((i) => widget(`tenant-${i}/db`));
      log.every(0.25, 1700, (i) =>
        log.patch(operator, targets[i % 40], { status: { attempts: Math.floor(i / 40) } }, onStatus),
      );
    },
    expected: { kind: 'hot-loop', name: '', fields: ['.status.attempts'] },
  },
  {
    title: 'three controllers in a ring, each noting the version of the object before its own',
    play(log) {
      const ring = ['Gateway', 'Route', 'Backend'].map((kind) => object('mesh.example/v1', kind, 'team/edge'));
      for (const target of ring) log.create(admin, target);
      log.every(0.5, 900, (i) => {
        const seen = log.live(ring[(i + 2) % 3]).metadata.resourceVersion;
        log.patch(controller(`keeper-${i % 3}`), ring[i % 3], { status: { upstream: seen } }, onStatus);
      });
    },
    expected: { kind: 'hot-loop', managers: ['keeper-0', 'keeper-1', 'keeper-2'] },
  },
];

export const UNUSUAL_HEALTHY = [
  {
    title: 'a consumer that saves its offset every five seconds',
    excuse: 'measurement',
    needsBodies: true,
    play(log) {
      const target = configMap('team/offsets');
      log.create(admin, target);
      let offset = 48_000;
      log.every(5, 200, (i) => {
        offset += Math.floor(900 * chance(i));
        log.patch(operator, target, { data: { offset: `${offset}`, savedAt: log.timestamp() } });
      });
    },
  },
  {
    title: 'an upgrade that drains thirty nodes, while pods land on those still to come',
    excuse: 'drain',
    play(log) {
      const start = workload(log, 40);
      const pods = range(40).map((i) => start(`old-${i % 30}`));
      log.every(90, 30, (node) => {
        for (const [i, pod] of pods.entries()) {
          if (pod.spec.nodeName !== `old-${node}`) continue;
          evict(log, controller('upgrader'), pod);
          const next = Math.floor(30 * chance(`${node} ${i}`));
          pods[i] = start(next > node ? `old-${next}` : `new-${next}`);
        }
      });
    },
  },
  {
    title: 'a driver that adds and drops executors as its stages need them',
    excuse: 'job-runs',
    play(log) {
      const driver = object('v1', 'Pod', 'team/etl-driver');
      log.create(admin, driver);
      const executors = [];
      log.every(4, 200, (i) => {
        if (executors.length > 0 && chance(i) < 0.48) return log.delete(operator, executors.shift());
        const spec = { restartPolicy: 'Never', containers: [{ name: 'executor', args: [`--id=${i}`] }] };
        executors.push(object('v1', 'Pod', `team/etl-exec-${i}`, { metadata: ownedBy(log.live(driver)), spec }));
        log.create(operator, executors.at(-1));
      });
    },
  },
  {
    title: 'a table of addresses that gains and loses an entry with each session',
    excuse: 'distinct-entries',
    needsBodies: true,
    play(log) {
      const table = configMap('team/addresses');
      log.create(admin, table);
      const sessions = [];
      log.every(3, 240, (i) => {
        const ends = sessions.length > 0 && chance(i) < 0.5;
        if (!ends) sessions.push(`user-${i}`);
        log.patch(operator, table, { data: ends ? { [sessions.shift()]: null } : { [`user-${i}`]: `10.8.0.${i}` } });
      });
    },
  },
  {
    title: 'an operator that writes each of its objects once after a restart',
    play(log) {
      const targets = range(900).map((i) => widget(`team/w${i}`));
      for (const target of targets) log.create(admin, target);
      log.every(0.4, 900, (i) => log.update(operator, targets[i], () => {}));
    },
  },
  {
    title: 'short-lived credentials, each in a new Secret',
    excuse: 'distinct-members',
    play(log) {
      const owner = widget('team/db-login');
      log.create(admin, owner);
      const secret = (i) =>
        object('v1', 'Secret', `team/db-login-${suffix(i)}`, {
          metadata: ownedBy(log.live(owner)),
          data: { password: btoa(hash(i)) },
        });
      log.every(600, 40, (i) => {
        log.create(operator, secret(i));
        if (i > 0) log.delete(operator, secret(i - 1));
      });
    },
  },
  {
    title: 'a list of requests that one program adds to and another works off',
    excuse: 'separate-fields',
    needsBodies: true,
    play(log) {
      const queue = widget('team/mailer', { spec: { requests: [] } });
      log.create(admin, queue);
      log.every(30, 40, (i) => {
        log.update(other, queue, (live) => live.spec.requests.push({ name: `mail-${suffix(i)}`, to: `customer ${i}` }));
        log.wait(5);
        log.update(operator, queue, (live) => live.spec.requests.shift());
      });
    },
  },
  {
    title: 'a live migration that reports the memory still to copy',
    excuse: 'progress',
    needsBodies: true,
    play(log) {
      const machine = widget('team/vm');
      log.create(admin, machine);
      log.every(1, 400, (i) => {
        const dataRemaining = `${Math.round(16_000 - 39 * i + 60 * chance(i))}Mi`;
        log.patch(operator, machine, { status: { migration: { dataRemaining, iteration: i } } }, onStatus);
      });
    },
  },
  {
    title: 'a pipeline that upgrades an unchanged release on every commit',
    excuse: 'rollout',
    play(log) {
      for (const i of range(60)) {
        upgrade(log, i + 1, deployment('team/api'));
        log.wait(20 - 240 * Math.log(chance(i)));
      }
    },
  },
  {
    title: 'a probe that claims a volume each minute, sees it bound, and gives it back',
    excuse: 'own-replacement',
    play: (log) =>
      log.every(60, 40, (i) => {
        const claim = object('v1', 'PersistentVolumeClaim', `team/probe-${suffix(i)}`, {
          spec: { storageClassName: 'fast' },
        });
        log.create(operator, claim);
        log.patch(
          builtIn('persistent-volume-binder'),
          claim,
          { status: { phase: 'Bound', conditions: [condition('Ready', 'True')] } },
          onStatus,
        );
        log.wait(15);
        log.delete(operator, claim);
      }),
  },
];

/** A loop that the log cannot tell from a queue of real work. It is counted, and not reported. */
export const UNDECIDABLE = [
  {
    title: 'signing requests that nobody approves, each with a new key',
    play: (log) =>
      log.every(3, 300, (i) =>
        log.create(
          operator,
          object('certificates.k8s.io/v1', 'CertificateSigningRequest', `agent-${suffix(i)}`, {
            metadata: { generateName: 'agent-' },
            spec: { request: hash(i), signerName: 'agents.example/client' },
          }),
        ),
      ),
    excuse: 'spread-work',
  },
];
