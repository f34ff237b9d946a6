import { groupOf, resourceOfKind } from '../src/kubernetes/identity.js';

// biome-ignore lint/suspicious/noExplicitAny: scenarios reach into objects of many kinds
export type Manifest = Record<string, any>;

export const RBAC = 'rbac.authorization.k8s.io/v1';

/** `fullName` is `namespace/name`, or a bare name. */
export function manifest(apiVersion: string, kind: string, fullName: string, content: Manifest = {}): Manifest {
  const [name, namespace] = fullName.split('/').reverse();
  return { apiVersion, kind, ...content, metadata: { name, ...(namespace && { namespace }), ...content.metadata } };
}

export function idOf({ apiVersion, kind, metadata: { namespace = '', name } }: Manifest) {
  return { group: groupOf(apiVersion), resource: resourceOfKind(kind), namespace, name };
}

export const container = (more: Manifest = {}): Manifest => ({
  name: 'app',
  image: 'registry.example/app:1.0.0',
  // No output may show a value with this marker.
  env: [{ name: 'API_TOKEN', value: 'CANARY-lab' }],
  ...more,
});

export function deployment(namespace: string, spec: Manifest = {}, pod: Manifest = {}): Manifest {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [container()], ...pod } };
  return manifest('apps/v1', 'Deployment', `${namespace}/web`, {
    spec: { ...spec, selector: { matchLabels: labels }, template },
  });
}

export const podOf = (workload: Manifest): Manifest => workload.spec.template.spec;
export const containerOf = (workload: Manifest): Manifest => podOf(workload).containers[0];

export const configMap = (fullName: string, data: Manifest): Manifest =>
  manifest('v1', 'ConfigMap', fullName, { data });

export const service = (namespace: string): Manifest =>
  manifest('v1', 'Service', `${namespace}/web`, {
    spec: { selector: { app: 'web' }, ports: [{ name: 'http', port: 80 }] },
  });

/** With no metrics to go by, the real autoscaler still raises the count to its minimum. */
export const autoscaler = (namespace: string, minReplicas: number): Manifest =>
  manifest('autoscaling/v2', 'HorizontalPodAutoscaler', `${namespace}/web`, {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, minReplicas, maxReplicas: 8 },
  });

/** An aggregated ClusterRole, and the role that it takes its rules from. */
export function aggregatedRole(name: string): [Manifest, Manifest] {
  const labels = { 'rbac.example/aggregate-to': name };
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get', 'list'] }];
  return [
    manifest(RBAC, 'ClusterRole', name, { aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } }),
    manifest(RBAC, 'ClusterRole', `${name}-part`, { metadata: { labels }, rules }),
  ];
}

export const pipeline = (namespace: string, spec: Manifest): Manifest =>
  manifest('lab.example/v1', 'Pipeline', `${namespace}/nightly`, { spec });

const text = { type: 'string' };
const step = { type: 'object', properties: { name: text, image: text, timeout: text, memory: text } };
const pipelineSpec = { type: 'object', properties: { steps: { type: 'array', items: step } } };

/** Its list declares no merge key, like most in custom resources. */
export const PIPELINE_CRD = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'pipelines.lab.example', {
  spec: {
    group: 'lab.example',
    scope: 'Namespaced',
    names: { kind: 'Pipeline', plural: 'pipelines' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: pipelineSpec } } },
      },
    ],
  },
});

export function policy(name: string, kinds: string[], rule: Manifest): Manifest {
  const resources = { kinds, namespaceSelector: { matchLabels: { policies: 'on' } } };
  return manifest('kyverno.io/v1', 'ClusterPolicy', name, {
    spec: { validationFailureAction: 'Audit', rules: [{ name, match: { any: [{ resources }] }, ...rule }] },
  });
}

export const requiring = (label: string): Manifest => ({
  validate: { message: `The label ${label} is required.`, pattern: { metadata: { labels: { [label]: '?*' } } } },
});
