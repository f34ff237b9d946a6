// Ordinary traffic that resembles a fight. `needsBodies` marks what only bodies can tell from one.
import { argo, builtIn, controller, flux, hpa, kubectl, kubelet, object } from '../support/log.js';
import {
  annotated,
  condition,
  configMap,
  containerOf,
  deployment,
  ownedBy,
  owning,
  widget,
} from '../support/objects.js';
import { adoption } from './fights.js';

const admin = kubectl('kubectl-create', 'admin');
const operator = controller('operator');
const onStatus = { subresource: 'status' };
const node = object('v1', 'Node', 'worker-1', { spec: {} });
const api = deployment('team/api');
const job = (metadata = {}) => object('batch/v1', 'Job', 'team/migrate', { metadata });
const lease = object('coordination.k8s.io/v1', 'Lease', 'team/leader');
const helm = { username: 'ci', userAgent: 'Helm/3.19.0', manager: 'helm' };

function repeat(target, seconds, count, write) {
  return (log) => {
    log.create(admin, target);
    log.every(seconds, count, (i) => write(log, target, i));
  };
}
const setImage = (log, actor, target, image) =>
  log.update(actor, target, (live) => Object.assign(containerOf(live), { image }));
const taint = (key) => (log, target, i) =>
  log.patch(controller('cluster-autoscaler'), target, {
    spec: { taints: i % 2 ? null : [{ key, effect: 'NoSchedule' }] },
  });

export const HEALTHY = [
  {
    title: 'a Lease',
    play: repeat(lease, 2, 300, (log) => log.patch(operator, lease, { spec: { renewTime: log.timestamp() } })),
  },
  {
    title: 'a Lease that two holders renew, each after a conflict',
    play: repeat(lease, 3, 200, (log) => {
      log.update(operator, lease, () => {}, { code: 409 });
      log.patch(operator, lease, { spec: { renewTime: log.timestamp() } });
    }),
  },
  {
    title: 'a Lease used as a lock',
    play: repeat(lease, 20, 60, (log, _, i) =>
      log.patch(controller(`worker-${(i >> 1) % 2}`), lease, {
        spec: { holderIdentity: i % 2 ? '' : `w${(i >> 1) % 2}` },
      }),
    ),
  },
  ...['ConfigMap', 'Endpoints'].map((kind) => ({
    title: `a leader lock in ${kind}`,
    play: repeat(object('v1', kind, 'team/operator'), 2, 300, (log, target) =>
      log.update(operator, target, (live) => {
        live.metadata.annotations = {
          'control-plane.alpha.kubernetes.io/leader': `{"renewTime":"${log.timestamp()}"}`,
        };
      }),
    ),
  })),
  {
    title: 'node heartbeats from the kubelet and a problem detector',
    play: repeat(node, 5, 200, (log) => {
      for (const [i, actor] of [kubelet, controller('node-problem-detector')].entries()) {
        log.update(
          actor,
          node,
          (live) => {
            live.status ??= { conditions: [] };
            live.status.conditions[i] = condition(['Ready', 'KernelDeadlock'][i], 'True', {
              lastHeartbeatTime: log.timestamp(),
            });
          },
          onStatus,
        );
      }
    }),
  },
  {
    title: 'an autoscaler that follows load',
    play: repeat(api, 15, 200, (log, _, i) => log.scale(hpa, api, [3, 5][i % 2])),
  },
  {
    title: "an autoscaler's status",
    play: repeat(object('autoscaling/v2', 'HorizontalPodAutoscaler', 'team/api'), 15, 200, (log, target, i) =>
      log.patch(hpa, target, { status: { currentMetrics: [{ type: 'Resource', utilization: i % 3 }] } }, onStatus),
    ),
  },
  {
    title: 'KEDA from 0 to 1 and the autoscaler above that',
    play: repeat(api, 20, 120, (log, _, i) => {
      const [actor, replicas] = [
        [controller('keda'), 1],
        [hpa, 4],
        [controller('keda'), 0],
      ][i % 3];
      log.scale(actor, api, replicas);
    }),
  },
  {
    title: "KEDA's activity",
    play: repeat(object('keda.sh/v1alpha1', 'ScaledObject', 'team/api'), 30, 200, (log, target, i) =>
      log.patch(
        controller('keda'),
        target,
        { status: { lastActiveTime: log.timestamp(), conditions: [condition('Active', i % 2 ? 'True' : 'False')] } },
        onStatus,
      ),
    ),
  },
  {
    title: 'a night downscaler',
    play: repeat(api, 43_200, 40, (log, _, i) =>
      log.patch(controller('downscaler'), api, { spec: { replicas: i % 2 ? 3 : 0 } }),
    ),
  },
  {
    title: 'a schedule that switches a setting every two hours',
    play: repeat(configMap('team/mode'), 7200, 40, (log, target, i) =>
      log.patch(operator, target, { data: { peak: `${i % 2}` } }),
    ),
  },
  {
    title: 'releases with a rollback',
    play: repeat(api, 120, 7, (log, _, i) => setImage(log, helm, api, `app:${[2, 3, 2, 4, 5, 4, 6][i]}`)),
  },
  {
    title: 'status counters through many rollouts',
    play: repeat(api, 2, 300, (log, _, i) =>
      log.patch(builtIn('deployment-controller'), api, { status: { readyReplicas: i % 3 } }, onStatus),
    ),
  },
  {
    title: 'canary weights through six releases',
    play: repeat(widget('team/route'), 60, 36, (log, target, i) =>
      log.patch(controller('flagger'), target, { spec: { http: [{ share: (i % 6) * 10 }] } }),
    ),
  },
  {
    title: 'a blue-green selector',
    play: repeat(object('v1', 'Service', 'team/api'), 240, 14, (log, target, i) =>
      log.patch(operator, target, { spec: { selector: { colour: i % 2 ? 'blue' : 'green' } } }),
    ),
  },
  {
    title: "the cluster autoscaler's status",
    play: repeat(configMap('kube-system/cluster-autoscaler-status'), 2, 200, (log, target) =>
      log.patch(controller('cluster-autoscaler'), target, { data: { status: log.timestamp() } }),
    ),
  },
  ...[
    'DeletionCandidateOfClusterAutoscaler',
    'ToBeDeletedByClusterAutoscaler',
    'karpenter.sh/disrupted',
    'node.kubernetes.io/not-ready',
  ].map((key) => ({
    title: `the taint ${key}`,
    play: repeat(node, 30, 60, taint(key)),
  })),
  {
    title: 'cordon and uncordon',
    play: repeat(node, 120, 12, (log, _, i) =>
      log.patch(kubectl(undefined), node, { spec: { unschedulable: i % 2 ? null : true } }),
    ),
  },
  {
    title: 'a CronJob and its Jobs',
    play: repeat(object('batch/v1', 'CronJob', 'team/sweep'), 60, 200, (log, target, i) => {
      const cron = builtIn('cronjob-controller');
      const run = (n) => object('batch/v1', 'Job', `team/sweep-${n}`, { metadata: ownedBy(log.live(target)) });
      log.create(cron, run(i));
      log.patch(cron, target, { status: { active: [{ name: `sweep-${i}` }] } }, onStatus);
      log.patch(cron, target, { status: { active: null } }, onStatus);
      if (i >= 3) log.delete(cron, run(i - 3));
    }),
  },
  {
    title: 'a hook that its TTL deletes',
    needsBodies: true,
    play: repeat(job(), 100, 10, (log) => {
      log.delete(builtIn('ttl-after-finished-controller'), job());
      log.create(argo, job(annotated('argocd.argoproj.io/hook', 'PreSync').metadata));
    }),
  },
  ...[
    ['Helm', helm, helm],
    ['Argo CD', argo, argo],
    ['a person', kubectl(undefined), operator],
    ['a TTL, after each pipeline run', builtIn('ttl-after-finished-controller'), helm],
  ].map(([who, deleter, creator]) => ({
    title: `a Job that is deleted by ${who}`,
    play: repeat(job(), 60, 20, (log) => {
      log.delete(deleter, job());
      log.create(creator, job());
    }),
  })),
  {
    title: 'a crashing pod, its Endpoints and its budget',
    play: repeat(object('v1', 'Pod', 'team/api-0'), 3, 200, (log, pod, i) => {
      log.patch(kubelet, pod, { status: { conditions: [condition('Ready', i % 2 ? 'True' : 'False')] } }, onStatus);
      log.patch(builtIn('endpoint-controller'), object('v1', 'Endpoints', 'team/api'), {
        subsets: i % 2 ? [{ ip: '10.0.0.1' }] : null,
      });
      log.patch(
        builtIn('disruption-controller'),
        object('policy/v1', 'PodDisruptionBudget', 'team/api'),
        { status: { currentHealthy: i % 2 } },
        onStatus,
      );
    }),
  },
  {
    title: "a StatefulSet's pod",
    play: repeat(object('v1', 'Pod', 'team/db-0'), 10, 40, (log, pod) => {
      log.delete(builtIn('statefulset-controller'), pod);
      log.delete(kubelet, pod);
      log.create(builtIn('statefulset-controller'), pod);
    }),
  },
  {
    title: 'a preview environment whose children go with it',
    needsBodies: true,
    play(log) {
      const owner = widget('preview/app');
      log.every(90, 10, () => {
        log.create(helm, owner);
        const child = configMap('preview/app-config', {}, ownedBy(log.live(owner)));
        log.create(operator, child);
        log.wait(60);
        log.delete(helm, owner);
        log.delete(builtIn('generic-garbage-collector'), child);
      });
    },
  },
  {
    title: 'dry runs that would flip a field',
    play: repeat(configMap('team/preview'), 1, 300, (log, _, i) =>
      log.apply(flux, configMap('team/preview', { mode: `${i % 2}` }), { dryRun: true }),
    ),
  },
  {
    title: "Flux's Reconciling condition",
    play: repeat(
      object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system/apps'),
      30,
      200,
      (log, target) => {
        log.patch(
          flux,
          target,
          { status: { conditions: [condition('Reconciling', 'True'), condition('Ready', 'Unknown')] } },
          onStatus,
        );
        log.wait(1);
        log.patch(flux, target, { status: { conditions: [condition('Ready', 'True')] } }, onStatus);
      },
    ),
  },
  {
    title: "an Argo CD Application's refreshes and syncs",
    play: repeat(object('argoproj.io/v1alpha1', 'Application', 'argocd/shop'), 20, 60, (log, app) => {
      const refresh = (value) => annotated('argocd.argoproj.io/refresh', value);
      log.patch(controller('argocd-server'), app, { ...refresh('normal'), operation: { sync: {} } });
      log.patch(controller('argocd-application-controller'), app, {
        ...refresh(null),
        operation: null,
        status: { reconciledAt: log.timestamp() },
      });
    }),
  },
  {
    title: 'a request that an operator acknowledges',
    play: repeat(widget('team/w'), 60, 12, (log, target) => {
      log.patch(kubectl('kubectl-annotate'), target, annotated('things.example/compact', 'yes'));
      log.patch(operator, target, annotated('things.example/compact', null));
    }),
  },
  {
    title: 'a condition that two managers of one controller hand over',
    play: repeat(widget('team/w'), 300, 12, (log, target) => {
      log.patch(
        controller('issuer', { manager: 'issuer-trigger' }),
        target,
        { status: { conditions: [condition('Issuing', 'True')] } },
        onStatus,
      );
      log.patch(
        controller('issuer', { manager: 'issuer-issuing' }),
        target,
        { status: { conditions: null } },
        onStatus,
      );
    }),
  },
  {
    title: "an AKS add-on's Helm release",
    play: repeat(
      object('v1', 'Secret', 'kube-system/sh.helm.release.v1.aks-managed-dns.v7'),
      1,
      200,
      (log, target, i) => log.patch(helm, target, { data: { release: btoa(`${i % 2}`) } }),
    ),
  },
  {
    title: 'Events, reviews and token requests',
    play(log) {
      log.every(0.5, 300, () => {
        log.patch(operator, object('v1', 'Event', 'team/api.1'), { lastTimestamp: log.timestamp() });
        log.create(operator, object('authentication.k8s.io/v1', 'TokenReview', 'review'));
        log.create(kubelet, object('v1', 'ServiceAccount', 'team/api'), { subresource: 'token' });
      });
    },
  },
  {
    title: 'a secret that rotates',
    play: repeat(object('v1', 'Secret', 'team/db'), 60, 100, (log, target, i) =>
      log.patch(operator, target, { data: { password: btoa(`key ${i}`) } }),
    ),
  },
  {
    title: 'scattered conflicts whose retries succeed',
    play: repeat(widget('team/w'), 8, 100, (log, target, i) => {
      log.every(0.1, 2, () => log.update(operator, target, () => {}, { ...onStatus, code: 409 }));
      log.patch(operator, target, { status: { done: i } }, onStatus);
    }),
  },
  {
    title: 'a burst of retries that backs off',
    play(log) {
      log.create(admin, api);
      for (let i = 0; i < 18; i++) {
        log.update(operator, api, () => {}, { code: 403 });
        log.wait(0.005 * 2 ** i);
      }
    },
  },
  {
    title: 'a drain that waits for a budget',
    play: repeat(object('v1', 'Pod', 'team/db-0'), 5, 100, (log, pod) =>
      log.create(admin, pod, { subresource: 'eviction', code: 429 }),
    ),
  },
  {
    title: 'progress reported every second',
    needsBodies: true,
    play: repeat(widget('team/w'), 1, 400, (log, target, i) =>
      log.patch(operator, target, { status: { progress: `${i}/400` } }, onStatus),
    ),
  },
  {
    title: 'two managers on different fields',
    needsBodies: true,
    play: repeat(configMap('team/shared'), 30, 40, (log, target, i) => {
      log.apply(argo, configMap('team/shared', { revision: `${i}` }));
      log.patch(operator, target, annotated('backup', `${i}`));
    }),
  },
  {
    title: 'a workload that scales out to what it asks for',
    play: repeat(object('apps/v1', 'StatefulSet', 'team/db', { spec: { replicas: 300 } }), 1, 300, (log, owner, i) =>
      log.create(
        builtIn('statefulset-controller'),
        object('v1', 'Pod', `team/db-${i}`, { metadata: ownedBy(log.live(owner)) }),
      ),
    ),
  },
  {
    title: 'an operator that installs many objects at once, and one more later',
    play: repeat(widget('team/platform'), 0.1, 81, (log, owner, i) => {
      if (i === 80) log.wait(300);
      log.create(operator, configMap(`team/part-${i}`, {}, ownedBy(log.live(owner))));
    }),
  },
  {
    title: 'a history that is capped',
    play: repeat(widget('team/w'), 60, 60, (log, target, i) =>
      log.patch(
        operator,
        target,
        { status: { history: Array.from({ length: Math.min(i + 1, 10) }, (_, n) => ({ id: i - n })) } },
        onStatus,
      ),
    ),
  },
  ...['flagger', 'cert-manager-cainjector', 'kube-controller-manager'].map((predecessor) => ({
    title: `fields that ${predecessor} set before an adoption`,
    play: adoption({ predecessor, operation: 'Update' }),
  })),
  {
    title: 'fields of an earlier manager that writes again',
    play: adoption({
      afterwards: (log, declared) =>
        log.patch(kubectl('old-tool'), declared, { spec: { proxy: { host: 'other.example' } } }),
    }),
  },
  {
    title: 'defaults that an earlier manager owns',
    play(log) {
      const defaults = { spec: { ...api.spec, revisionHistoryLimit: 10, strategy: { type: 'RollingUpdate' } } };
      const managedFields = [owning('helm', 'Update', log.timestamp(), defaults)];
      log.create(helm, { ...api, ...defaults });
      log.wait(60);
      log.apply(flux, api, {
        managedFields: [...managedFields, owning(flux.manager, 'Apply', log.timestamp(), { spec: api.spec })],
      });
    },
  },
  {
    title: "an applier that sets one field of somebody else's object",
    play(log) {
      const target = configMap('team/dns', { zone: 'a', servers: 'b' });
      const managedFields = [owning('installer', 'Update', log.timestamp(), { data: target.data })];
      log.create(controller('installer'), target);
      log.wait(60);
      const note = annotated('owner', 'platform');
      managedFields.push(owning(flux.manager, 'Apply', log.timestamp(), note));
      log.apply(flux, object('v1', 'ConfigMap', 'team/dns', note), { managedFields });
    },
  },
];
