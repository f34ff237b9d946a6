// The printed Terraform fixes, against the real Kubernetes provider.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { codeOf, PARTIES } from '../support/situations.js';
import { programFolder } from './support/conda.js';
import { type ControlPlane, startControlPlane } from './support/control-plane.js';
import { run, waitUntil } from './support/processes.js';

const PLUGINS = '../plugins';
const PROVIDER = `terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}
`;

let bin: string;
let plane: ControlPlane;
beforeAll(async () => {
  const packages = ['opentofu=1.11', 'terraform-provider-kubernetes=3.1.0'];
  [bin, plane] = await Promise.all([programFolder('opentofu', ['tofu', PLUGINS], packages), startControlPlane()]);
});
afterAll(() => plane?.stop());

/** Returns a function that runs a command on a configuration. */
async function workspace(name) {
  const cwd = join(plane.folder, name);
  mkdirSync(cwd);
  const tofu = (configuration, ...args) => {
    writeFileSync(join(cwd, 'main.tf'), PROVIDER + configuration);
    return run(join(bin, 'tofu'), [...args, '-no-color'], { cwd, env: { KUBE_CONFIG_PATH: plane.kubeconfig } });
  };
  await tofu('', 'init', `-plugin-dir=${join(bin, PLUGINS)}`);
  return tofu;
}

const block = (name, ...lines) => `${name} {\n${lines.join('\n')}\n}`;
const metadata = (name) => block('metadata', `name = "${name}"`);

const typed = (fix, argument) =>
  block(
    'resource "kubernetes_deployment_v1" "it"',
    metadata('typed'),
    'wait_for_rollout = false',
    block(
      'spec',
      'selector { match_labels = { app = "typed" } }',
      block(
        'template',
        'metadata { labels = { app = "typed" } }',
        block('spec', block('container', 'name = "app"', 'image = "app:1"', `args = ["${argument}"]`)),
      ),
    ),
    fix,
  );

const generic = (fix, argument) =>
  block(
    'resource "kubernetes_manifest" "it"',
    `manifest = {
      apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "generic", namespace = "default" }
      spec = {
        selector = { matchLabels = { app = "generic" } }
        template = {
          metadata = { labels = { app = "generic" } }
          spec = { containers = [{ name = "app", image = "app:1", args = ["${argument}"] }] }
        }
      }
    }`,
    'field_manager { force_conflicts = true }',
    fix,
  );

test.concurrent.each(Object.entries({ typed, generic }))(
  'a %s resource leaves an ignored image alone, and still takes other changes',
  async (name, configuration) => {
    const tofu = await workspace(name);
    const apply = (fix, argument) => tofu(configuration(fix, argument), 'apply', '-auto-approve');
    for (let round = 0; round < 4; round++) {
      await apply('', 'old');
      await plane.kubectl(['set', 'image', `deployment/${name}`, 'app=app:2', '--field-manager=updater']);
    }
    const { fixes } = await waitUntil('kubeflap reports the fight', async () => {
      const report = await run(process.execPath, [CLI, 'analyze', plane.auditLog, '--format', 'json']);
      return JSON.parse(report).incidents.find(({ object }) => object.name === name);
    });
    const { steps, basis } = fixes.find(({ title }) => title === 'Have Terraform ignore the field');
    const fix = steps.at(-1).code.text;
    const container = async () =>
      JSON.parse(await plane.kubectl(['get', 'deployment', name, '-o', 'json'])).spec.template.spec.containers[0];

    await apply(fix, 'old');
    expect(await container()).toMatchObject({ image: 'app:2', args: ['old'] });
    await apply(fix, 'new');
    expect(await container()).toMatchObject({ image: 'app:2', args: ['new'] });
    expect(basis).toMatch(/^Tried on OpenTofu 1\.11 .* 3\.1\.0/);
  },
);

test('every attribute that is printed exists in the provider', async () => {
  const item = { key: 'name', value: 'x' };
  const pod = ['spec', 'template', 'spec'];
  const marks = ['labels', 'annotations'].map((map) => ['metadata', map, 'a.io/b']);
  const inContainer = [
    ['image'],
    ['args'],
    ['env', item, 'value'],
    ['resources', 'limits', 'cpu'],
    ['resources', 'requests', 'cpu'],
  ];
  const fieldsByType = {
    deployment_v1: [
      ...marks,
      ...marks.map((mark) => ['spec', 'template', ...mark]),
      ...['replicas', 'minReadySeconds'].map((field) => ['spec', field]),
      [...pod, 'tolerations'],
      [...pod, 'nodeSelector', 'zone'],
      ...['containers', 'initContainers'].flatMap((list) => inContainer.map((rest) => [...pod, list, item, ...rest])),
    ],
    config_map_v1: [
      ['data', 'a.conf'],
      ['binaryData', 'a.bin'],
    ],
    cluster_role_v1: [['rules']],
    mutating_webhook_configuration_v1: [['webhooks', item, 'clientConfig', 'caBundle']],
  };
  const items = [{ name: 'x', env: [{ name: 'x' }] }];
  const body = { webhooks: items, spec: { template: { spec: { containers: items, initContainers: items } } } };
  const required = {
    deployment_v1: block('spec', block('template', 'metadata {}', 'spec {}')),
    mutating_webhook_configuration_v1: block('webhook', 'name = "a.b.c"', 'client_config {}'),
  };
  const resource = (type, lifecycle) =>
    block(`resource "kubernetes_${type}" "it"`, metadata('it'), required[type] ?? '', lifecycle);
  const resources = Object.entries(fieldsByType).map(([type, fields]) => {
    const [lifecycle] = codeOf({ parties: [PARTIES.terraformTyped, PARTIES.operator], fields, body }, 'hcl');
    expect(lifecycle, type).toContain('ignore_changes');
    return resource(type, lifecycle);
  });
  const tofu = await workspace('attributes');
  expect(await tofu(resources.join('\n'), 'validate')).toContain('Success');
  const unknown = resource('deployment_v1', block('lifecycle', 'ignore_changes = [spec[0].containers]'));
  await expect(tofu(unknown, 'validate')).rejects.toThrow('Unsupported attribute');
});
