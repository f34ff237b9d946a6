// The real kustomize-controller. Its artifacts come from a server on loopback, in place of source-controller.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { run } from '../../test/integration/support/processes.js';
import type { Cluster, Controller } from '../cluster.js';
import { type Manifest, manifest } from '../manifests.js';
import { binaryOf, MODULES, sourceOf } from '../programs.js';
import type { App, Deployer } from './deployer.js';

const NAMESPACE = 'flux-system';
const PROGRAM = 'kustomize-controller';

export async function installFlux(cluster: Cluster): Promise<void> {
  await cluster.namespace(NAMESPACE);
  await cluster.account(NAMESPACE, PROGRAM);
  const crds = 'config/crd/bases';
  await cluster.install(sourceOf(MODULES.kustomizeController, crds, 'kustomize.toolkit.fluxcd.io_kustomizations.yaml'));
  for (const resource of ['gitrepositories', 'ocirepositories', 'buckets', 'externalartifacts']) {
    await cluster.install(sourceOf(MODULES.sourceController, crds, `source.toolkit.fluxcd.io_${resource}.yaml`));
  }
}

export async function startFlux(cluster: Cluster): Promise<Deployer & Controller> {
  const artifacts = new Map<string, Buffer>();
  const server = createServer(({ url = '' }, response) => response.end(artifacts.get(url)));
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const controller = await cluster.controller({
    namespace: NAMESPACE,
    account: PROGRAM,
    start: (KUBECONFIG) =>
      cluster.run(binaryOf(MODULES.kustomizeController, PROGRAM), ['--metrics-addr=0', '--health-addr=0'], {
        KUBECONFIG,
        RUNTIME_NAMESPACE: NAMESPACE,
      }),
  });

  async function publish(source: Manifest, manifests: Manifest[]): Promise<string> {
    const folder = join(cluster.plane.folder, 'artifacts', source.metadata.name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'all.yaml'),
      manifests.map((item) => stringify(item, { aliasDuplicateObjects: false })).join('---\n'),
    );
    await run('tar', ['-czf', 'all.tar.gz', 'all.yaml'], { cwd: folder });
    const archive = readFileSync(join(folder, 'all.tar.gz'));
    const digest = createHash('sha256').update(archive).digest('hex');
    const path = `/${digest}.tar.gz`;
    artifacts.set(path, archive);
    const revision = `main@sha1:${digest.slice(0, 40)}`;
    const lastUpdateTime = new Date().toISOString();
    const artifact = { url: origin + path, path, revision, digest: `sha256:${digest}`, lastUpdateTime };
    await cluster.client('source-controller').merge(source, { status: { artifact } }, '/status');
    return revision;
  }

  async function deploy(name: string, manifests: Manifest[]): Promise<App> {
    const source = manifest('source.toolkit.fluxcd.io/v1', 'GitRepository', `${NAMESPACE}/${name}`, {
      spec: { interval: '1m', url: `https://git.example/${name}` },
    });
    const resource = manifest('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${NAMESPACE}/${name}`, {
      spec: { interval: '1m', prune: true, sourceRef: { kind: 'GitRepository', name } },
    });
    let revision: string;
    const app: App = {
      unit: `Kustomization ${NAMESPACE}/${name}`,
      owner: { tool: 'flux', name },
      resource,
      manifests,
      async push() {
        revision = await publish(source, app.manifests);
      },
      hasApplied: async () => (await cluster.live(resource)).status?.lastAppliedRevision === revision,
      isInSync: async () =>
        (await cluster.live(resource)).status.conditions.some(
          ({ type, status }: Manifest) => type === 'Ready' && status === 'True',
        ),
    };
    await cluster.apply([source]);
    await app.push();
    await cluster.apply([resource]);
    return app;
  }
  return { ...controller, name: 'flux', manager: PROGRAM, deploy };
}
