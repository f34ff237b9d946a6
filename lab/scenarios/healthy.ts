// Ordinary work, none of which may be reported.
import { waitUntil } from '../../test/integration/support/processes.js';
import { type Cluster, type Controller, seconds } from '../cluster.js';
import type { App, Deployer } from '../controllers/deployer.js';
import {
  aggregatedRole,
  autoscaler,
  configMap,
  container,
  containerOf,
  deployment,
  type Manifest,
  manifest,
  pipeline,
  policy,
  requiring,
  service,
} from '../manifests.js';

export const POLICIES = [
  policy('require-team', ['Deployment', 'ConfigMap'], requiring('team')),
  policy('default-tier', ['Deployment'], {
    mutate: { patchStrategicMerge: { metadata: { labels: { '+(tier)': 'web' } } } },
  }),
];

function jobs(name: string): Manifest[] {
  const spec = { template: { spec: { restartPolicy: 'Never', containers: [container()] } } };
  const report = manifest('batch/v1', 'CronJob', `${name}/report`, {
    spec: { schedule: '*/2 * * * *', jobTemplate: { spec } },
  });
  const metadata = { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } };
  return [report, manifest('batch/v1', 'Job', `${name}/migrate`, { metadata, spec })];
}

function pauseCommands({ owner }: App): [string[], string[]] {
  if (owner.tool === 'flux') {
    return [
      ['flux', 'suspend', 'kustomization', owner.name],
      ['flux', 'resume', 'kustomization', owner.name],
    ];
  }
  const autoSync = (enabled: boolean): string[] => [
    ...['kubectl', 'patch', 'application', owner.name, '-n', 'argocd', '--type=merge', '-p'],
    JSON.stringify({ spec: { syncPolicy: { automated: { enabled } } } }),
  ];
  return [autoSync(false), autoSync(true)];
}

/** An application's day in twenty-two minutes. Returns its objects. */
export async function workingDay(cluster: Cluster, tool: Deployer, name: string): Promise<Manifest[]> {
  const web = deployment(name);
  const settings = configMap(`${name}/settings`, { release: '0' });
  const exposed = service(name);
  const app = await tool.deploy(name, [
    web,
    settings,
    exposed,
    autoscaler(name, 2),
    manifest('v1', 'Secret', `${name}/credentials`, { stringData: { password: 'CANARY-password' } }),
    pipeline(name, { steps: [{ name: 'build', image: 'registry.example/build:1' }] }),
    ...aggregatedRole(name),
    ...jobs(name),
  ]);
  const start = Date.now();
  const minute = (count: number): Promise<void> => seconds(Math.max(0, count * 60 - (Date.now() - start) / 1000));
  const applied = () => waitUntil(`${name} is deployed`, app.hasApplied, { timeoutMs: 400_000, intervalMs: 5000 });
  const release = (number: number): Promise<void> => {
    containerOf(web).image = `registry.example/app:1.${number}.0`;
    settings.data.release = `${number}`;
    return app.push();
  };
  const [suspend, resume] = pauseCommands(app);
  const agenda: [minute: number, work: () => Promise<unknown>][] = [
    [0, applied],
    [2, () => release(1).then(applied)],
    [3.5, () => release(2).then(applied)],
    // A rollback, and the same release again.
    [4.5, () => release(1).then(applied)],
    [6, () => release(2).then(applied)],
    // Someone's change by hand, which the tool undoes.
    [
      7,
      () =>
        cluster.command(['kubectl', 'set', 'image', 'deployment/web', '-n', name, 'app=registry.example/app:hotfix']),
    ],
    [8.5, () => cluster.command(suspend)],
    [9, () => release(3)],
    [10.5, () => cluster.command(resume).then(applied)],
    // The API server refuses this port, so the sync fails until it is corrected.
    [12, () => Object.assign(exposed.spec.ports[0], { port: 80_000 }) && release(4)],
    [16, () => Object.assign(exposed.spec.ports[0], { port: 8080 }) && release(5).then(applied)],
    [19.5, () => release(6).then(applied)],
    [22, () => waitUntil(`${name} is in sync`, app.isInSync)],
  ];
  for (const [when, work] of agenda) await minute(when).then(work);
  if ((await cluster.live(web)).metadata.labels?.tier !== 'web') throw new Error(`Kyverno has not mutated ${name}`);
  return [app.resource, ...app.manifests];
}

/** One at a time, in a lull between releases. */
export async function restartEach(controllers: Controller[]): Promise<void> {
  await seconds(17.5 * 60);
  for (const controller of controllers) await controller.restart().then(() => seconds(20));
}
