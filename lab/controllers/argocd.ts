// The real application controller and repository server, with Redis and a Git daemon.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, run, waitUntil } from '../../test/integration/support/processes.js';
import type { Cluster, Controller } from '../cluster.js';
import { type Manifest, manifest } from '../manifests.js';
import { binaryOf, MODULES, redisFolder, sourceOf } from '../programs.js';
import type { App, Deployer } from './deployer.js';

const NAMESPACE = 'argocd';
const API = 'argoproj.io/v1alpha1';
const CONTROLLER = 'argocd-application-controller';
const SERVER = 'https://kubernetes.default.svc';
const LOOPBACK = '127.0.0.1';
// No webhook announces a push, so Git is polled more often than by default. Self-heal keeps its default back-off.
const POLLING = { ARGOCD_RECONCILIATION_TIMEOUT: '30s', ARGOCD_RECONCILIATION_JITTER: '5s' };

export interface ArgoCd extends Deployer, Controller {
  serverSide: Deployer;
}

export async function installArgoCd(cluster: Cluster): Promise<void> {
  await cluster.namespace(NAMESPACE);
  await cluster.install(sourceOf(MODULES.argocd, 'manifests/core-install.yaml'), NAMESPACE);
  await waitUntil('its CRDs are served', () => cluster.plane.kubectl(['get', 'appprojects', '-o', 'json']));
  const everything = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  await cluster.apply([
    manifest(API, 'AppProject', `${NAMESPACE}/default`, { spec: everything }),
    manifest('v1', 'Secret', `${NAMESPACE}/argocd-secret`, { stringData: { 'server.secretkey': 'unused' } }),
  ]);
}

export async function startArgoCd(cluster: Cluster): Promise<ArgoCd> {
  const home = join(cluster.plane.folder, 'argocd');
  const repositories = join(home, 'git');
  mkdirSync(repositories, { recursive: true });
  // One binary is every component, and goes by the name that it is called with.
  const component = (name: string): string => join(home, name);
  for (const name of [CONTROLLER, 'argocd-repo-server'])
    symlinkSync(binaryOf(MODULES.argocd, 'argocd'), component(name));

  const [redis, git, repoServer] = [await freePort(), await freePort(), await freePort()];
  cluster.run(join(await redisFolder(), 'redis-server'), ['--bind', LOOPBACK, '--port', `${redis}`, '--save', '']);
  const gitDaemon = join((await run('git', ['--exec-path'])).trim(), 'git-daemon');
  cluster.run(gitDaemon, [`--listen=${LOOPBACK}`, `--port=${git}`, `--base-path=${repositories}`, '--export-all']);
  const shared = [`--redis=${LOOPBACK}:${redis}`, '--loglevel=warn'];
  const env = { ...POLLING, ARGOCD_GPG_ENABLED: 'false', ARGOCD_ASK_PASS_SOCK: join(home, 'ask-pass.sock') };
  const listening = [`--address=${LOOPBACK}`, `--port=${repoServer}`, `--metrics-address=${LOOPBACK}`, '--disable-tls'];
  cluster.run(component('argocd-repo-server'), [...shared, ...listening], { ...env, ARGOCD_PLUGINSOCKFILEPATH: home });
  const controller = await cluster.controller({
    namespace: NAMESPACE,
    account: CONTROLLER,
    start: (KUBECONFIG) =>
      cluster.run(
        component(CONTROLLER),
        [...shared, `--repo-server=${LOOPBACK}:${repoServer}`, '--repo-server-plaintext'],
        { ...env, KUBECONFIG, ARGOCD_FAKE_IN_CLUSTER: 'true' },
      ),
  });

  async function deploy(name: string, manifests: Manifest[], syncOptions: string[]): Promise<App> {
    const repoURL = `git://${LOOPBACK}:${git}/${name}`;
    const resource = manifest(API, 'Application', `${NAMESPACE}/${name}`, {
      spec: {
        project: 'default',
        source: { repoURL, path: 'manifests', targetRevision: 'main' },
        destination: { server: SERVER, namespace: 'default' },
        syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions },
      },
    });
    let revision: string;
    const statusOf = async (): Promise<Manifest> => (await cluster.live(resource)).status;
    const app: App = {
      unit: `Application ${name}`,
      owner: { tool: 'argocd', name },
      resource,
      manifests,
      async push() {
        revision = await commit(join(repositories, name), app.manifests);
      },
      async hasApplied() {
        const { sync, operationState } = await statusOf();
        const wasSynced = operationState?.syncResult?.revision === revision && operationState.phase === 'Succeeded';
        return wasSynced || (sync.revision === revision && sync.status === 'Synced');
      },
      isInSync: async () => (await statusOf()).sync.status === 'Synced',
    };
    await app.push();
    await cluster.apply([resource]);
    return app;
  }
  const deployer = (name: string, syncOptions: string[]): Deployer => ({
    name,
    manager: 'argocd-controller',
    deploy: (app, manifests) => deploy(app, manifests, syncOptions),
  });
  return { ...controller, ...deployer('argocd', []), serverSide: deployer('argocd-ssa', ['ServerSideApply=true']) };
}

async function commit(repository: string, manifests: Manifest[]): Promise<string> {
  const folder = join(repository, 'manifests');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [i, item] of manifests.entries()) writeFileSync(join(folder, `${i}.json`), JSON.stringify(item));
  const git = (...args: string[]): Promise<string> =>
    run('git', ['-c', 'user.name=lab', '-c', 'user.email=lab@lab.example', ...args], {
      cwd: repository,
      env: { GIT_CONFIG_GLOBAL: '/dev/null' },
    });
  await git('init', '--initial-branch=main');
  await git('add', '--all');
  await git('commit', '--allow-empty', '--message=Change the manifests');
  return (await git('rev-parse', 'HEAD')).trim();
}
