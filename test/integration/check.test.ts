import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from './support/control-plane.js';
import { run, waitUntil } from './support/processes.js';

const fixture = (name) => fileURLToPath(new URL(`../fixtures/check/${name}`, import.meta.url));
const [CRDS, VARIED] = [fixture('crds.yaml'), fixture('varied.yaml')];
const AS_FLUX = ['apply', '--server-side', '--force-conflicts', '--field-manager=kustomize-controller'];

let plane: ControlPlane;

beforeAll(async () => {
  plane = await startControlPlane({ controllerManager: true });
  await plane.kubectl(['apply', '-f', CRDS]);
  await plane.kubectl(['wait', '--for=condition=Established', '--timeout=120s', '-f', CRDS]);
});
afterAll(() => plane?.stop());

async function namespace(name) {
  await plane.kubectl(['create', 'namespace', name]);
  await waitUntil('pods can be created', () => plane.kubectl(['get', 'serviceaccount', 'default', '-n', name]));
  return name;
}

function save(name, content) {
  const file = join(plane.folder, name);
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

async function dumpAndCheck(files, ns, { dumpFlags = ['-o', 'yaml', '--show-managed-fields'], flags = [] } = {}) {
  const input = await plane.kubectl(['get', '-n', ns, ...files.flatMap((file) => ['-f', file]), ...dumpFlags]);
  const { code, stdout, stderr } = await runCli(
    ['check', ...files, '-n', ns, ...flags, '--live', '-', '--format', 'json'],
    {
      input,
    },
  );
  expect(stderr).toBe('');
  return { code, ...JSON.parse(stdout) };
}

async function expectSilence(...args) {
  const { code, incidents, checked } = await dumpAndCheck(...args);
  expect(incidents).toEqual([]);
  expect(code).toBe(0);
  expect(checked.live).toBe(checked.objects);
  return checked.objects;
}

async function controllersHaveWritten(ns) {
  const read = (object, path) => plane.kubectl(['get', object, '-n', ns, '-o', `jsonpath={${path}}`]);
  await waitUntil('the Deployment is seen', () => read('deployment/web', '.status.observedGeneration'));
  await waitUntil('the role is aggregated', () => read('clusterrole/monitoring', '.rules[0]'));
}

test.each([
  ['client-side', [['apply']]],
  ['server-side', [['apply', '--server-side', '--force-conflicts']]],
  ['adopted', [['apply', '--field-manager=old-pipeline'], AS_FLUX]],
])('varied manifests applied %s give no finding', async (name, commands) => {
  const ns = await namespace(name);
  for (const command of commands) await plane.kubectl([...command, '-n', ns, '-f', VARIED]);
  await controllersHaveWritten(ns);
  expect(await expectSilence([CRDS, VARIED], ns)).toBeGreaterThan(30);
  if (commands.includes(AS_FLUX))
    await expectSilence([VARIED], ns, { flags: ['--field-manager=kustomize-controller', '--live', CRDS] });
});

test("Helm's starter chart gives no finding once installed, and drift once edited", async () => {
  const ns = await namespace('chart');
  const helm = (...args) => run('helm', args, { env: { ...plane.env, HOME: plane.folder } });
  const chart = join(plane.folder, 'starter');
  const release = ['web', chart, '-n', ns, '--set', 'autoscaling.enabled=true,ingress.enabled=true'];
  await helm('create', chart);
  await helm('install', ...release);
  const files = [save('starter.yaml', await helm('template', ...release, '--skip-tests'))];
  expect(await expectSilence(files, ns)).toBe(5);
  await expectSilence(files, ns, { dumpFlags: ['-o', 'json'] });

  await plane.kubectl(['set', 'image', '-n', ns, 'deployment/web-starter', 'starter=hotfix']);
  expect((await dumpAndCheck(files, ns)).incidents).toMatchObject([
    {
      kind: 'drift',
      actors: [{ manager: 'helm' }, { manager: 'kubectl-set' }],
      fields: [{ path: '.spec.template.spec.containers[name=starter].image' }],
      places: [{ source: 'starter/templates/deployment.yaml' }],
    },
  ]);
});

test('a field that outlives an adoption by Flux is found, and the printed commands remove it', async () => {
  const ns = await namespace('adoption');
  const repository = (spec) => ({
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'HelmRepository',
    metadata: { name: 'charts', namespace: ns },
    spec: { url: 'https://charts.example.com', interval: '1h', ...spec },
  });
  const files = [save('repository.json', repository())];
  await plane.kubectl(
    ['apply', '--server-side', '--field-manager=old-cli', '-f', '-'],
    repository({ secretRef: { name: 'ca' } }),
  );
  await plane.kubectl([...AS_FLUX, '-f', files[0]]);

  const { incidents } = await dumpAndCheck(files, ns);
  expect(incidents).toMatchObject([
    { kind: 'leftover-fields', actors: [{ manager: 'kustomize-controller' }, { manager: 'old-cli' }] },
  ]);
  for (const { code } of incidents[0].fixes[0].steps) {
    if (code?.language === 'shell') await run('bash', ['-ec', code.text], { env: plane.env });
  }
  await plane.kubectl([...AS_FLUX, '-f', files[0]]);
  await expectSilence(files, ns);
  const { spec } = JSON.parse(await plane.kubectl(['get', '-f', files[0], '-o', 'json']));
  expect(spec).toEqual(repository({ provider: 'generic' }).spec);
});
