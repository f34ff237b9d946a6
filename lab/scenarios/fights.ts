// Each scenario has a namespace and an application of its own name.
import { isDeepStrictEqual } from 'node:util';
import { waitUntil } from '../../test/integration/support/processes.js';
import { type Cluster, type Controller, PATIENCE, seconds } from '../cluster.js';
import type { Deployer } from '../controllers/deployer.js';
import { installKyverno, startKyverno, webhookConfiguration } from '../controllers/kyverno.js';
import {
  aggregatedRole,
  autoscaler,
  configMap,
  container,
  containerOf,
  deployment,
  type Manifest,
  pipeline,
  podOf,
  policy,
  requiring,
  service,
} from '../manifests.js';
import { MODULES } from '../programs.js';
import type { Fight } from './scenario.js';

export type Scenario = (cluster: Cluster, tool: Deployer, name: string) => Promise<Fight>;

const CONTAINER = '.spec.template.spec.containers[name=app]';
const NEXT_IMAGE = 'registry.example/app:1.1.0';

/** Sets `value` in Git with `set`, and finds it on the live object with `get`. */
function change<T>(target: Manifest, holder: (object: Manifest) => Manifest, key: string, value: T) {
  return () => {
    holder(target)[key] = value;
    return (live: Manifest) => isDeepStrictEqual(holder(live)[key], value);
  };
}

const release = (target: Manifest) => change(target, containerOf, 'image', NEXT_IMAGE);

/** A scripted controller that updates the object whenever `edit` finds something to change. */
function secondWriter(cluster: Cluster, program: string, target: Manifest, edit: (live: Manifest) => void): void {
  const client = cluster.client(program);
  void cluster.every(5, async () => {
    const live = await client.get(target).catch(() => undefined);
    if (!live) return;
    const wanted = structuredClone(live);
    edit(wanted);
    if (!isDeepStrictEqual(live, wanted)) await client.update(wanted);
  });
}

export const aggregatedRules: Scenario = async (_, tool, name) => {
  const [target, part] = aggregatedRole(name);
  target.rules = [];
  return {
    label: {
      kinds: ['ping-pong'],
      cause: 'aggregated-clusterrole',
      field: '.rules',
      managers: [tool.manager, 'clusterrole-aggregation-controller'],
    },
    target,
    apps: [await tool.deploy(name, [target, part])],
    changeNeighbour() {
      target.metadata.labels = { team: 'platform' };
      return ({ metadata }) => metadata.labels.team === 'platform';
    },
    isRight: ({ rules }) => isDeepStrictEqual(rules, part.rules),
  };
};

export const autoscaledReplicas: Scenario = async (_, tool, name) => {
  const target = deployment(name, { replicas: 2 });
  return {
    label: {
      kinds: ['ping-pong'],
      cause: 'autoscaled-replicas',
      field: '.spec.replicas',
      managers: [tool.manager, 'kube-controller-manager'],
    },
    target,
    apps: [await tool.deploy(name, [target, autoscaler(name, 3)])],
    changeNeighbour: release(target),
    isRight: ({ spec }) => spec.replicas === 3,
    isUnharmed: ({ spec }) => spec.replicas >= 2,
  };
};

export const rightSizedContainer: Scenario = async (cluster, tool, name) => {
  const resources = { requests: { cpu: '100m', memory: '64Mi' } };
  const target = deployment(name, {}, { containers: [container({ resources })] });
  secondWriter(cluster, 'right-sizer', target, (live) => {
    containerOf(live).resources.requests.cpu = '250m';
  });
  return {
    label: {
      kinds: ['ping-pong'],
      field: `${CONTAINER}.resources.requests.cpu`,
      managers: [tool.manager, 'right-sizer'],
    },
    target,
    apps: [await tool.deploy(name, [target])],
    changeNeighbour: release(target),
    isRight: (live) => isDeepStrictEqual(containerOf(live).resources.requests, { cpu: '250m', memory: '64Mi' }),
  };
};

export const updatedImage: Scenario = async (cluster, tool, name) => {
  const target = deployment(name);
  secondWriter(cluster, 'image-updater', target, (live) => {
    containerOf(live).image = NEXT_IMAGE;
  });
  return {
    label: { kinds: ['ping-pong'], field: `${CONTAINER}.image`, managers: [tool.manager, 'image-updater'] },
    target,
    apps: [await tool.deploy(name, [target])],
    changeNeighbour: change(target, containerOf, 'args', ['--verbose']),
    isRight: (live) => containerOf(live).image === NEXT_IMAGE,
  };
};

/** Tolerations have no merge key, so an apply replaces the list whole. */
export const addedToleration: Scenario = async (cluster, tool, name) => {
  const [own, added] = ['dedicated', 'spot'].map((key) => ({ key, operator: 'Exists', effect: 'NoSchedule' }));
  const target = deployment(name, {}, { tolerations: [own] });
  const has = (live: Manifest, item: unknown): boolean =>
    podOf(live).tolerations?.some((other: unknown) => isDeepStrictEqual(other, item)) === true;
  secondWriter(cluster, 'spot-placer', target, (live) => {
    if (!has(live, added)) podOf(live).tolerations = [...(podOf(live).tolerations ?? []), added];
  });
  return {
    label: { kinds: ['ping-pong'], field: '.spec.template.spec.tolerations', managers: [tool.manager, 'spot-placer'] },
    target,
    apps: [await tool.deploy(name, [target])],
    changeNeighbour: release(target),
    isRight: (live) => has(live, added),
    isUnharmed: (written) => has(written, own),
  };
};

const customResourceStep =
  (field: string, value: string): Scenario =>
  async (cluster, tool, name) => {
    const steps = ['build', 'test'].map((step) => ({ name: step, image: `registry.example/${step}:1`, timeout: '5m' }));
    const target = pipeline(name, { steps });
    secondWriter(cluster, 'pipeline-tuner', target, (live) => {
      live.spec.steps[0][field] = value;
    });
    return {
      label: {
        kinds: ['ping-pong'],
        field: `.spec.steps[name=build].${field}`,
        managers: [tool.manager, 'pipeline-tuner'],
      },
      target,
      apps: [await tool.deploy(name, [target])],
      changeNeighbour: change(target, ({ spec }) => spec.steps[1], 'image', 'registry.example/test:2'),
      isRight: ({ spec }) => spec.steps[0][field] === value && spec.steps.length === 2,
    };
  };

export const tunedStep = customResourceStep('timeout', '20m');
export const extendedStep = customResourceStep('memory', '1Gi');
export const updatedStepImage = customResourceStep('image', 'registry.example/build:2');

/** Another manager sets what the manifest lacks. Flux takes it off only because that manager is kubectl. */
export const strippedVariable: Scenario = async (cluster, tool, name) => {
  const target = deployment(name);
  const app = await tool.deploy(name, [target]);
  await waitUntil(`${name} is deployed`, app.hasApplied);
  const flags: string[] = [];
  void cluster.every(20, () => cluster.plane.kubectl(['set', 'env', 'deployment/web', '-n', name, 'ZONE=a', ...flags]));
  return {
    label: { kinds: ['ping-pong'], field: `${CONTAINER}.env[name=ZONE]`, managers: [tool.manager, 'kubectl-set'] },
    target,
    apps: [app],
    actions: { 'Flux removes fields whose manager': async () => flags.push('--field-manager=flux-client-side-apply') },
    changeNeighbour: release(target),
    isRight: (live) => containerOf(live).env.length === 2,
  };
};

/** Deploys without a variable that `command` had created the object with. */
async function adopt(cluster: Cluster, tool: Deployer, name: string, command: string[]) {
  const original = deployment(name);
  containerOf(original).env.push({ name: 'LEGACY_MODE', value: 'on' });
  await cluster.plane.kubectl([...command, '-f', '-'], original);
  await seconds(30);
  const target = deployment(name);
  return { target, apps: [await tool.deploy(name, [target])] };
}

/** The healthy twin of `leftoverVariable`: what kubectl made, the tool cleans up by itself. */
export async function cleanAdoption(cluster: Cluster, tool: Deployer, name: string, command: string[]) {
  const { target } = await adopt(cluster, tool, name, command);
  await waitUntil(
    `${name} is cleaned up`,
    async () => containerOf(await cluster.live(target)).env.length === 1,
    PATIENCE,
  );
  return target;
}

export const leftoverVariable: Scenario = async (cluster, tool, name) => {
  const adopted = await adopt(cluster, tool, name, ['apply', '--server-side', '--field-manager=old-deployer']);
  return {
    label: {
      kinds: ['leftover-fields'],
      field: `${CONTAINER}.env[name=LEGACY_MODE]`,
      managers: [tool.manager, 'old-deployer'],
      needsBodies: true,
    },
    ...adopted,
    changeNeighbour: release(adopted.target),
    isRight: (live) => isDeepStrictEqual(containerOf(live).env, container().env),
  };
};

export const renderedTwice: Scenario = async (cluster, tool, name) => {
  const [lost, target] = ['first', 'last'].map((copy) => configMap(`${name}/settings`, { copy })) as [
    Manifest,
    Manifest,
  ];
  const app = await tool.deploy(name, [lost, target]);
  return {
    label: {
      kinds: ['duplicate-resource'],
      // It writes its own Applications under another name than what it deploys.
      managers: ['argocd-application-controller'],
      mentions: [`${name}/settings`],
      needsBodies: true,
    },
    target,
    reportedOn: app.resource,
    apps: [app],
    changeNeighbour: change(target, ({ data }) => data, 'added', 'yes'),
    isRight: async ({ data }) => data.copy === 'last' && !(await cluster.live(app.resource)).status.conditions?.length,
  };
};

/** Each application also has an object of its own, since Argo CD refuses to prune everything. */
const ownedTwice =
  (make: (name: string, owner: string) => Manifest, field: string): Scenario =>
  async (_, tool, name) => {
    const [target, copy] = ['a', 'b'].map((owner) => make(name, owner)) as [Manifest, Manifest];
    const keeper = await tool.deploy(`${name}-a`, [target, configMap(`${name}/a`, {})]);
    await waitUntil(`${name}-a is deployed`, keeper.hasApplied);
    return {
      label: { kinds: ['ping-pong'], cause: 'shared-ownership', field, managers: [tool.manager], needsBodies: true },
      target,
      apps: [keeper, await tool.deploy(`${name}-b`, [copy, configMap(`${name}/b`, {})])],
      changeNeighbour() {
        target.metadata.labels = { team: 'a' };
        return ({ metadata }) => metadata.labels?.team === 'a';
      },
      isRight: ({ metadata }) => metadata.annotations['argocd.argoproj.io/tracking-id'].startsWith(`${name}-a:`),
    };
  };

export const sharedService = ownedTwice(service, '.metadata.annotations["argocd.argoproj.io/tracking-id"]');
export const sharedConfigMap = ownedTwice((name, team) => configMap(`${name}/settings`, { team }), '.data.team');

export const shuffledOperations =
  (kyverno: Controller): Scenario =>
  async (cluster, tool, name) => {
    const app = await tool.deploy(name, [policy('require-team', ['ConfigMap'], requiring('team'))]);
    const resources = ({ webhooks }: Manifest): string[] =>
      webhooks.flatMap(({ rules }: Manifest) => rules.flatMap((rule: Manifest) => rule.resources));
    return {
      label: {
        kinds: ['flapping'],
        cause: 'order-only',
        field: '.webhooks[name=validate.kyverno.svc-fail].rules',
        managers: ['kyverno'],
        owners: [],
      },
      target: webhookConfiguration('resource-validating'),
      apps: [app],
      actions: {
        async 'If it is one of those, upgrade'() {
          await kyverno.stop();
          await installKyverno(cluster, MODULES.kyverno);
          await startKyverno(cluster, MODULES.kyverno);
        },
      },
      changeNeighbour() {
        app.manifests.push(policy('require-owner', ['Service'], requiring('owner')));
        return (live) => resources(live).includes('services');
      },
      isRight: (live) => resources(live).includes('configmaps'),
    };
  };
