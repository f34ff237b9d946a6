import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CheckResult } from '../../src/check/result.js';
import { runCli, tempDir } from '../support/cli.js';
import { clusterRole, configMap, entry, managed, object, toYaml, update } from './support.js';

/** Runs `check -` on the manifests, in a folder that holds `files`. */
function runCheck(manifests, args: string[] = [], files = {}) {
  const cwd = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), toYaml(content));
  return runCli(['check', '-', ...args], { cwd, input: toYaml(manifests) });
}

async function asJson(manifests, args, files?) {
  const { code, stdout } = await runCheck(manifests, [...args, '--format', 'json'], files);
  return { code, ...CheckResult.parse(JSON.parse(stdout)) };
}

const dump = (...items) => ({ 'live.yaml': [{ apiVersion: 'v1', kind: 'List', items }] });
const TWICE = [configMap({ a: '1' }), configMap({ a: '2' })];

describe('the founding cases', () => {
  test('Flux adopts an object and an old field stays', async () => {
    const repository = (spec) =>
      object('source.toolkit.fluxcd.io/v1', 'HelmRepository', { spec: { url: 'https://charts.example.com', ...spec } });
    const live = managed(
      repository({ secretRef: { name: 'ca' }, provider: 'generic' }),
      entry('old-cli', { spec: { url: {}, secretRef: { name: {} } } }),
      entry('kustomize-controller', { spec: { url: {} } }, { minute: 1 }),
      update('source-controller', { status: {} }, { subresource: 'status' }),
    );
    const { code, incidents } = await asJson([repository()], ['--live', 'live.yaml'], dump(live));
    expect(code).toBe(1);
    expect(incidents).toMatchObject([{ kind: 'leftover-fields', object: { resource: 'helmrepositories' } }]);
    expect(JSON.stringify(incidents[0].fixes[0])).toMatch(/kubectl patch.*remove.*\/spec\/secretRef/);
  });

  test('the Strimzi chart renders three RoleBindings twice when it watches its own namespace', async () => {
    const name = 'strimzi-cluster-operator';
    const bindings = [name, `${name}-watched`, `${name}-entity-operator-delegation`];
    const rendered = (template, body) => `---\n# Source: strimzi/templates/${template}.yaml\n${toYaml([body])}`;
    const chart = [
      ...[
        ['v1', 'ServiceAccount'],
        ['v1', 'ConfigMap'],
        ['apps/v1', 'Deployment'],
      ].map(([version, kind]) => rendered(kind, object(version, kind, {}, { name, namespace: 'kafka' }))),
      ...bindings.flatMap((binding) =>
        ['kafka', 'apps', undefined].map((namespace) =>
          rendered(binding, object('rbac.authorization.k8s.io/v1', 'RoleBinding', {}, { name: binding, namespace })),
        ),
      ),
    ].join('');
    const { code, incidents } = await asJson(chart, ['--namespace', 'kafka']);
    expect(code).toBe(1);
    expect(incidents).toMatchObject(
      bindings.map((binding) => ({
        kind: 'duplicate-resource',
        object: { resource: 'rolebindings', namespace: 'kafka', name: binding },
        places: Array(2).fill({ file: '(stdin)', source: `strimzi/templates/${binding}.yaml` }),
      })),
    );
    expect(new Set(incidents.map(({ id }) => id)).size).toBe(3);
  });

  test('kubecfg sees no drift in an aggregated ClusterRole, and is warned off sending empty rules', async () => {
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { 'example.com/aggregate': 'true' } }] };
    const live = managed(
      clusterRole({ aggregationRule, rules: [{ resources: ['pods'], verbs: ['get'] }] }, { namespace: undefined }),
      entry('clusterrole-aggregation-controller', { rules: {} }),
      update('kubecfg', { aggregationRule: { '.': {}, clusterRoleSelectors: {} } }),
    );
    const against = (content) => asJson([clusterRole(content)], ['--live', 'live.yaml'], dump(live));
    expect(await against({ aggregationRule })).toMatchObject({ code: 0, incidents: [], checked: { live: 1 } });
    expect(await against({ aggregationRule, rules: [] })).toMatchObject({
      code: 1,
      incidents: [
        {
          kind: 'will-fight',
          cause: 'aggregated-clusterrole',
          actors: [{ manager: 'kubecfg' }, { manager: 'clusterrole-aggregation-controller' }],
        },
      ],
    });
  });
});

test('--fail-on critical lets drift through, and --live may be repeated', async () => {
  const files = { 'a.yaml': [configMap({ a: 'old' })], 'b.yaml': [] };
  const args = ['--live', 'a.yaml', '--live', 'b.yaml', '--fail-on', 'critical'];
  expect(await asJson([configMap({ a: 'new' })], args, files)).toMatchObject({
    code: 0,
    incidents: [{ kind: 'drift' }],
  });
});

test.each([
  ['broken YAML', 'a: b\n  c: d', [], /^kubeflap: \(stdin\):\d: not valid YAML.*\n$/],
  ['a missing dump', TWICE, ['--live', 'none.yaml'], /^kubeflap: cannot read none\.yaml: no such file or directory\n$/],
  ['standard input twice', TWICE, ['--live', '-'], /^kubeflap: .*standard input.*\n$/],
])('%s exits 2', async (_, manifests, args, stderr) => {
  expect(await runCheck(manifests, args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(stderr) });
});

test('a gate cannot pass on empty input', async () => {
  expect(await runCheck('', ['--fail-on', 'warning'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no objects'),
  });
});
