import { describe, expect, test } from 'vitest';
import { detect, verdictOf } from '../support/detect.js';
import { argo, atLevel, builtIn, controller, flux, kubectl, kubelet, object, play } from '../support/log.js';
import { annotated, containerOf, deployment, ownedBy, owning, widget } from '../support/objects.js';

const admin = kubectl('kubectl-create', 'admin');
const [right, operator] = ['right', 'db-operator'].map((name) => controller(name));
const onStatus = { subresource: 'status' };
const sets = builtIn('statefulset-controller');
const eventsOf = (scenario, level?) => (level ? atLevel(level, play(scenario)) : play(scenario));
const verdicts = (scenario, level?) => detect(eventsOf(scenario, level)).incidents.map(verdictOf);
const quiet = (title, scenario, level?) => test(title, () => expect(verdicts(scenario, level)).toEqual([]));
const rollout = object('argoproj.io/v1alpha1', 'Rollout', 'shop/web', { spec: { image: 'web:0' } });
const rollouts = controller('rollouts-controller');

describe('what well-known controllers do by design is no incident', () => {
  quiet('an AnalysisRun that records ten measurements', (log) => {
    const run = object('argoproj.io/v1alpha1', 'AnalysisRun', 'shop/web-2', {
      spec: { metrics: [{ name: 'errors', count: 10 }] },
    });
    log.create(rollouts, run);
    const measurements = [];
    log.every(60, 10, () => {
      measurements.push({ phase: 'Successful', value: '[0]', startedAt: log.timestamp(), finishedAt: log.timestamp() });
      log.patch(rollouts, run, { status: { metricResults: [{ name: 'errors', measurements }] } });
    });
  });

  quiet('a PipelineRun that lists its 30 tasks as they start', (log) => {
    const run = object('tekton.dev/v1', 'PipelineRun', 'ci/build-x7k2p');
    log.create(admin, run);
    const childReferences = [];
    log.every(20, 30, (i) => {
      childReferences.push({ kind: 'TaskRun', name: `build-x7k2p-task${i}` });
      log.patch(controller('tekton-pipelines-controller'), run, { status: { childReferences } }, onStatus);
    });
  });

  quiet('one canary with three manual promotions', (log) => {
    log.create(argo, rollout);
    const person = { username: 'alice', userAgent: 'kubectl-argo-rollouts/v0.0.0 (linux/amd64) kubernetes/$Format' };
    log.every(600, 3, () => {
      log.patch(
        rollouts,
        rollout,
        { status: { pauseConditions: [{ reason: 'CanaryPauseStep', startTime: log.timestamp() }] } },
        onStatus,
      );
      log.wait(400);
      log.patch(person, rollout, { status: { pauseConditions: null } }, onStatus);
    });
  });

  quiet('a finalizer that protects a claim during each hourly snapshot', (log) => {
    const kept = ['kubernetes.io/pvc-protection'];
    const claim = object('v1', 'PersistentVolumeClaim', 'db/data', { metadata: { finalizers: kept } });
    log.create(admin, claim);
    log.every(3600, 8, () => {
      const snapshots = controller('snapshot-controller');
      log.patch(snapshots, claim, {
        metadata: { finalizers: [...kept, 'snapshot.storage.kubernetes.io/pvc-as-source-protection'] },
      });
      log.wait(20);
      log.patch(snapshots, claim, { metadata: { finalizers: kept } });
    });
  });

  quiet("kured's lock while six nodes reboot in turn", (log) => {
    const set = object('apps/v1', 'DaemonSet', 'kube-system/kured');
    log.create(admin, set);
    log.every(420, 6, (i) => {
      const kured = controller('kured', { pod: `kured-${i}` });
      log.patch(
        kured,
        set,
        annotated('weave.works/kured-node-lock', `{"nodeID":"node-${i}","created":"${log.timestamp()}"}`),
      );
      log.wait(300);
      log.patch(kured, set, annotated('weave.works/kured-node-lock', null));
    });
  });

  quiet("Calico's address block while a CronJob's pods come and go", (log) => {
    const block = object('crd.projectcalico.org/v1', 'IPAMBlock', '10-0-0-0-26', {
      spec: { attributes: [{ handle_id: 'tunnel' }] },
    });
    const cni = controller('calico-cni-plugin');
    log.create(cni, block);
    log.every(300, 8, (i) => {
      log.update(cni, block, (live) => live.spec.attributes.push({ handle_id: `k8s-pod-network.${i}` }));
      log.wait(30);
      log.update(cni, block, (live) => live.spec.attributes.pop());
    });
  });

  quiet("ARC's listener that scales runners with the job queue", (log) => {
    const set = object('actions.github.com/v1alpha1', 'EphemeralRunnerSet', 'ci/linux', { spec: { replicas: 0 } });
    log.create(admin, set);
    log.every(45, 80, (i) =>
      log.patch(controller('ghalistener'), set, {
        spec: { replicas: [1, 2, 1, 0, 1, 3, 2, 5, 4, 2, 0][i % 11], patchID: i },
      }),
    );
  });

  const databasePod = (log, set, revision, nodeName) =>
    object('v1', 'Pod', 'db/main-0', {
      metadata: { ...ownedBy(log.live(set)), labels: { 'controller-revision-hash': `main-${revision}` } },
      spec: { nodeName },
    });
  const database = object('apps/v1', 'StatefulSet', 'db/main', {
    spec: { replicas: 1, updateStrategy: { type: 'OnDelete' } },
  });

  quiet("an operator that rolls a StatefulSet's pod for three changes", (log) => {
    log.create(operator, database);
    log.create(sets, databasePod(log, database, 0, 'a'));
    log.every(900, 3, (i) => {
      log.patch(operator, database, {
        spec: { template: { spec: { containers: [{ name: 'db', image: `db:${i + 1}` }] } } },
      });
      log.delete(operator, databasePod(log, database, i, 'a'));
      log.create(sets, databasePod(log, database, i + 1, 'a'));
    });
  });

  quiet("a StatefulSet's pod that Karpenter drains off five nodes in a day", (log) => {
    log.create(admin, database);
    log.every(4 * 3600, 6, (i) => {
      const pod = databasePod(log, database, 0, `node-${i}`);
      log.create(sets, pod);
      log.wait(4 * 3600 - 60);
      const event = log.patch(controller('karpenter'), pod, {}, { subresource: 'eviction' });
      Object.assign(event, { verb: 'create', responseStatus: { code: 201 } });
      log.delete(kubelet, pod);
    });
  });

  test("a StatefulSet pod's CiliumEndpoint through three rollouts, as EKS logs it", () => {
    const events = play((log) => {
      log.create(admin, database);
      log.every(900, 4, (i) => {
        const pod = databasePod(log, database, i, 'a');
        log.create(sets, pod);
        const endpoint = object('cilium.io/v2', 'CiliumEndpoint', 'db/main-0', { metadata: ownedBy(log.live(pod)) });
        log.create(controller('cilium-agent'), endpoint);
        log.wait(890);
        log.delete(sets, pod);
        log.delete(builtIn('generic-garbage-collector'), endpoint);
      });
    }).flatMap((event) => (event.objectRef.apiGroup === 'cilium.io' ? atLevel('Metadata', [event]) : event));
    expect(detect(events).incidents.map(verdictOf)).toEqual([]);
  });

  quiet(
    'six releases of a Rollout at odd times of a day, without bodies',
    (log) => {
      log.create(argo, rollout);
      for (const [i, minutes] of [35, 170, 12, 95, 240, 50, 20].entries()) {
        log.apply(argo, { ...rollout, spec: { image: `web:${i + 1}` } });
        log.patch(rollouts, rollout, annotated('rollout.argoproj.io/revision', `${i + 2}`));
        log.idle(minutes * 60);
      }
    },
    'Metadata',
  );

  quiet(
    "KEDA's lastActiveTime at a polling interval of 5 s, without bodies",
    (log) => {
      const scaled = object('keda.sh/v1alpha1', 'ScaledObject', 'team/api');
      log.create(admin, scaled);
      log.every(5, 100, () =>
        log.patch(controller('keda'), scaled, { status: { lastActiveTime: log.timestamp() } }, onStatus),
      );
    },
    'Metadata',
  );

  quiet('a CronJob that keeps three Jobs, followed for a month', (log) => {
    const cron = builtIn('cronjob-controller');
    const owner = object('batch/v1', 'CronJob', 'team/report', {
      spec: { schedule: '0 */12 * * *', successfulJobsHistoryLimit: 3 },
    });
    log.create(admin, owner);
    const run = (n) => object('batch/v1', 'Job', `team/report-${n}`, { metadata: ownedBy(log.live(owner)) });
    log.every(12 * 3600, 60, (i) => {
      log.create(cron, run(i));
      log.patch(cron, owner, { status: { lastScheduleTime: log.timestamp() } }, onStatus);
      if (i >= 3) log.delete(cron, run(i - 3));
    });
  });

  quiet('a Velero Schedule that keeps hourly backups for 30 days', (log) => {
    const velero = controller('velero-server');
    const schedule = object('velero.io/v1', 'Schedule', 'velero/hourly', {
      spec: { schedule: '0 * * * *', useOwnerReferencesInBackup: true, template: { ttl: '720h' } },
    });
    log.create(admin, schedule);
    log.every(3600, 48, (i) =>
      log.create(
        velero,
        object('velero.io/v1', 'Backup', `velero/hourly-${i}`, { metadata: ownedBy(log.live(schedule)) }),
      ),
    );
  });

  quiet('a Crossplane provider that installs its 150 CRDs over two minutes', (log) => {
    const crossplane = controller('crossplane');
    const revision = object('pkg.crossplane.io/v1', 'ProviderRevision', 'provider-aws-ec2-1a2b', {
      spec: { revision: 1 },
    });
    log.create(crossplane, revision);
    log.every(0.8, 150, (i) =>
      log.create(
        crossplane,
        object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `kind${i}s.ec2.example`, {
          metadata: ownedBy(log.live(revision)),
        }),
      ),
    );
  });

  quiet('generated pods of which one in eleven meets a quota conflict', (log) => {
    const runner = controller('gitlab-runner');
    const pod = (name) => object('v1', 'Pod', `ci/${name}`, { metadata: { generateName: 'job-' } });
    log.every(0.4, 550, (i) => {
      if (i % 11 > 0) return log.create(runner, pod(`job-${i}`));
      const event = log.create(runner, pod('unnamed'), { code: 409, status: { reason: 'Conflict' } });
      event.objectRef.name = undefined;
      event.requestObject.metadata.name = undefined;
    });
  });

  quiet("a live controller's annotation, written in the second in which Flux created the object", (log) => {
    const service = object('v1', 'Service', 'shop/web', { spec: { type: 'NodePort', selector: { app: 'web' } } });
    const note = annotated('field.cattle.io/publicEndpoints', '[{"port":30080}]');
    const managedFields = [
      owning(flux.manager, 'Apply', log.timestamp(), { spec: service.spec }),
      owning('rancher', 'Update', log.timestamp(), note),
    ];
    log.apply(flux, service);
    log.patch(controller('rancher'), service, note);
    log.events.length = 0;
    log.wait(86_400);
    log.every(600, 3, () => log.apply(flux, service, { dryRun: true, managedFields }));
  });

  quiet(
    'a merge patch that replaces the one item of a list, from requests alone',
    (log) => {
      const app = deployment('team/api');
      log.create(admin, app);
      log.every(1800, 30, (i) =>
        log.patch(operator, app, { spec: { template: { spec: { volumes: [{ name: `config-${i}` }] } } } }),
      );
    },
    'Request',
  );

  quiet(
    'an applier whose quantity the server respells and an unrelated updater, from requests alone',
    (log) => {
      const app = deployment('team/api', { container: { resources: { limits: { memory: '1024Mi' } } } });
      const admit = (stored) => Object.assign(containerOf(stored).resources.limits, { memory: '1Gi' });
      log.every(600, 6, (i) => {
        log.apply(controller('left', { manager: 'left' }), app, { admit });
        log.wait(200);
        log.update(right, app, (live) => Object.assign(live.metadata, { annotations: { scan: `${i}` } }));
      });
    },
    'Request',
  );

  quiet('children that their operator clears with deletecollection', (log) => {
    const owner = widget('team/batch', { spec: { workers: 5 } });
    log.create(admin, owner);
    log.every(120, 12, (run) => {
      const pod = (i) => object('v1', 'Pod', `team/batch-${run}-${i}`, { metadata: ownedBy(log.live(owner)) });
      for (let i = 0; i < 5; i++) log.create(operator, pod(i));
      log.wait(100);
      const event = log.delete(operator, pod(0));
      event.verb = 'deletecollection';
      event.objectRef.name = undefined;
    });
  });
});
