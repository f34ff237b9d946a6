import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { explain } from '../../src/diagnose/explain.js';
import { codeOf, HOSTILE, PARTIES, situation } from '../support/situations.js';

const against = (party, more = {}) => ({ parties: [party, PARTIES.operator], ...more });
const yamlOf = (more) => codeOf(more, 'yaml').map((text) => parse(text, { version: '1.1' }));
const ANNOTATION = ['spec', 'template', 'metadata', 'annotations', 'a.io/b~c'];

describe('ignore rules', () => {
  const target = { kind: 'Deployment', name: 'web\\.v2', namespace: 'shop' };

  test('Argo CD selects list items by key, and respects the rule in syncs', () => {
    const jqPathExpressions = ['.spec.template.spec.containers[]? | select(.name == "app") | .image'];
    expect(yamlOf(against(PARTIES.argo))).toEqual([
      {
        spec: {
          ignoreDifferences: [
            { group: 'apps', kind: 'Deployment', name: 'web.v2', namespace: 'shop', jqPathExpressions },
          ],
          syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
        },
      },
    ]);
  });

  test('Argo CD is not told to respect a rule that could freeze a list', () => {
    const object = { ...situation().object, group: 'argoproj.io', resource: 'rollouts' };
    for (const fields of [situation().fields, []]) {
      const [{ spec }] = yamlOf(against(PARTIES.argo, { object, fields }));
      expect(Object.keys(spec)).toEqual(['ignoreDifferences']);
    }
  });

  test('Flux is not told to ignore a path that its manifest lacks', () => {
    const rules = (removes) => yamlOf(against({ ...PARTIES.flux, removes }, { fields: [ANNOTATION] }));
    expect(JSON.stringify(rules(false))).toContain('paths');
    expect(JSON.stringify(rules(true))).not.toContain('paths');
  });

  test("no Terraform attribute is guessed: a Service's selector is a map, a Deployment's a block", () => {
    const { fixes } = explain(situation(against(PARTIES.terraformTyped, { fields: [['spec', 'selector', 'app']] })));
    const { steps, basis } = fixes.find(({ title }) => title.includes('Terraform'));
    expect(steps.map(({ code }) => code?.text)).toEqual(['terraform plan', undefined]);
    expect(basis).toMatch(/^Not tried/);
  });

  test('Argo CD goes by the other manager when the field is not known', () => {
    const object = { cluster: 'prod', group: '', resource: 'configmaps', namespace: 'shop', name: 'web' };
    expect(yamlOf(against(PARTIES.argo, { object, fields: [], body: undefined }))[0].spec.ignoreDifferences).toEqual([
      { kind: 'ConfigMap', name: 'web', namespace: 'shop', managedFieldsManagers: ['tuner'] },
    ]);
  });

  test('Flux takes pointers, and a target of regular expressions', () => {
    expect(yamlOf(against(PARTIES.flux, { fields: [ANNOTATION] }))[0].spec.ignore).toEqual([
      { paths: ['/spec/template/metadata/annotations/a.io~1b~0c'], target },
    ]);
    expect(yamlOf(against(PARTIES.helmRelease))[0].spec.driftDetection).toEqual({
      ignore: [{ paths: ['/spec/template/spec/containers/1/image'], target }],
    });
  });

  test('no position is guessed for a list item that the body lacks', () => {
    expect(JSON.stringify(yamlOf(against(PARTIES.flux, { body: undefined })))).not.toContain('paths');
  });

  test("Terraform's typed resources nest in blocks", () => {
    const fields = [ANNOTATION, ['spec', 'minReadySeconds'], ...situation().fields];
    expect(codeOf(against(PARTIES.terraformTyped, { fields }), 'hcl')[0]).toContain(
      '[spec[0].template[0].metadata[0].annotations["a.io/b~c"], spec[0].min_ready_seconds, spec[0].template[0].spec[0].container[1].image]',
    );
  });

  test('kubernetes_manifest keeps its default computed fields', () => {
    expect(codeOf(against(PARTIES.terraformManifest), 'hcl')).toEqual([
      'computed_fields = ["metadata.labels", "metadata.annotations", "spec.template.spec.containers[1].image"]',
    ]);
  });

  test('a key cannot start an HCL template', () => {
    const fields = [['data', `$\{file("x")}%{if}\n`]];
    expect(codeOf(against(PARTIES.terraformTyped, { fields }), 'hcl')[0]).toContain(
      `[data["$$\{file(\\"x\\")}%%{if}\\u000a"]]`,
    );
  });

  test("Pulumi's is marked as unverified", () => {
    const [step] = explain(situation(against(PARTIES.pulumi))).fixes[0].steps;
    expect(step.code.text).toBe('ignoreChanges: ["spec.template.spec.containers[1].image"]');
    expect(step.caution).toContain('unverified');
  });

  test.each(HOSTILE)('the name %j stays a name', (name) => {
    const object = { ...situation().object, name };
    const [text] = codeOf(against(PARTIES.argo, { object }), 'yaml');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{C}\p{Zl}]/u);
    expect(parse(text, { version: '1.1' }).spec.ignoreDifferences[0].name).toBe(name);
    const pattern = new RegExp(`^${yamlOf(against(PARTIES.flux, { object }))[0].spec.ignore[0].target.name}$`);
    expect(name).toMatch(pattern);
    expect(name.replace('.d*', 'xd').replace(/^[^a]|^a"/, 'x')).not.toMatch(pattern);
  });
});

describe('handing replicas over', () => {
  const fight = (party) => ({ cause: 'autoscaled-replicas', parties: [PARTIES.hpa, party], fields: [] });
  const outline = (more) => explain(situation(more)).fixes[0].steps.map(({ text, code }) => code?.text ?? text);

  test('a server-side applier is paused until the autoscaler owns the count', () => {
    expect(outline(fight(PARTIES.flux))).toEqual([
      'flux suspend kustomization apps -n flux-system',
      expect.stringMatching(/^kubectl wait deployments.apps\/web.v2 -n shop .*"scale"/),
      'Remove .spec.replicas from the manifests of Kustomization flux-system/apps.',
      'flux resume kustomization apps -n flux-system',
    ]);
  });

  test('a client-side applier first forgets that it applied the count', () => {
    expect(outline(fight(PARTIES.argo))).toEqual([
      'kubectl annotate applications.argoproj.io/shop argocd.argoproj.io/skip-reconcile=true -n operators',
      expect.stringContaining('set-last-applied'),
      expect.stringMatching(/^Remove .spec.replicas/),
      expect.stringContaining('skip-reconcile- '),
    ]);
  });

  test('both precautions are taken when the log does not show how the tool applies', () => {
    expect(outline(fight({ ...PARTIES.argo, mode: 'patch' })).join()).toMatch(
      /kubectl wait.*set-last-applied.*Remove/s,
    );
  });

  test('without a safe hand-over, the ignore rule comes first and the drop is stated', () => {
    const [first, second] = explain(situation(fight(PARTIES.helmRelease))).fixes;
    expect(first.title).toBe('Have Flux ignore the field');
    expect(second.steps[0].caution).toContain('1 replica');
  });

  test('omitting an unknown field of a workload warns that it may be the count', () => {
    const { fixes } = explain(situation(against(PARTIES.argo, { confidence: 'suspected', fields: [] })));
    expect(fixes[0].steps.at(-1).caution).toContain('drop to 1 replica');
  });

  test('the count is handed over with the same care to what is no autoscaler', () => {
    expect(outline(against(PARTIES.kubectlApply, { fields: [['spec', 'replicas']] }))[1]).toContain('set-last-applied');
  });
});

describe('the EKS add-on fix', () => {
  const update = codeOf({ parties: [PARTIES.kubectlApply, PARTIES.eks] }, 'text').find((text) =>
    /update-addon/.test(text),
  );
  /** The flags of the update, when looking up the add-on's role runs `lookUp`. */
  function flagsAfter(lookUp) {
    const aws = `aws() { if [ "$2" = describe-addon ]; then ${lookUp}; else printf '%s\\n' "$@"; fi; }`;
    return spawnSync('bash', ['-c', `${aws}; ${update}`], { encoding: 'utf8' })
      .stdout.split('\n')
      .slice(6, -1);
  }
  const always = ['--configuration-values', 'file://addon-values', '--resolve-conflicts', 'PRESERVE'];

  test('passes the IAM role back, and keeps what was changed in the cluster', () => {
    const role = 'arn:aws:iam::123456789012:role/cni';
    expect(flagsAfter(`echo ${role}`)).toEqual([...always, `--service-account-role-arn=${role}`]);
    expect(flagsAfter('echo')).toEqual(always);
  });

  test('updates nothing if the role cannot be read', () => {
    expect(flagsAfter('return 254')).toEqual([]);
  });
});

describe('what a fix was tried on', () => {
  const basisFor = (party) => explain(situation(against(party, { fields: [ANNOTATION] }))).fixes[0].basis;

  test('is the tool that it addresses, or nothing', () => {
    expect(basisFor(PARTIES.argo)).toBe('Tried on Argo CD 3.2.0.');
    expect(basisFor(PARTIES.helmRelease)).toBe('Not tried: from the documentation alone.');
  });
});

describe('other writers', () => {
  const firstTitle = (more) => explain(situation(more)).fixes[0].title;

  test('a script that scales by hand yields before the manifest does', () => {
    expect(firstTitle({ parties: [PARTIES.flux, PARTIES.kubectlScale] })).toBe('Make the change at its source');
  });

  test('an EKS add-on is configured, not edited', () => {
    expect(firstTitle({ parties: [PARTIES.kubectlApply, PARTIES.eks] })).toContain("EKS add-on's configuration");
  });

  test('on AKS the selector is completed before opting out is offered, with every "true" a string', () => {
    const [include, optOut] = yamlOf({ cause: 'injected-field', parties: [PARTIES.operator, PARTIES.enforcer] });
    expect(include.matchExpressions[0]).toEqual({ key: 'control-plane', operator: 'NotIn', values: ['true'] });
    expect(optOut.metadata.annotations).toEqual({ 'admissions.enforcer/disabled': 'true' });
  });

  test('a container cannot do without its image, so that is ignored rather than omitted', () => {
    expect(firstTitle(against(PARTIES.argo))).toBe('Have Argo CD ignore the field');
    expect(firstTitle(against(PARTIES.argo, { fields: [ANNOTATION] }))).toBe('Leave the field out of the manifest');
  });

  test('a tool that replaces the object must apply before omitting a field helps', () => {
    const { fixes } = explain(situation(against({ ...PARTIES.argo, mode: 'update' }, { fields: [ANNOTATION] })));
    expect(fixes[0].steps.map(({ text }) => text).join()).toMatch(/Replace=true.*Remove/);
  });

  test('a shared object is protected from both pruners before it is removed from either', () => {
    const { steps } = explain(situation({ cause: 'shared-ownership', parties: [PARTIES.argo, PARTIES.helm] })).fixes[0];
    expect(JSON.stringify(steps)).toMatch(/Prune=false.*resource-policy: keep.*remove the object/);
  });
});
