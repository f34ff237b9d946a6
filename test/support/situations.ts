// Situations as the engine and `check` hand them to `explain`.
import { explain } from '../../src/diagnose/explain.js';
import { argo, builtIn, controller, flux, hpa, kubectl, object } from './log.js';

export const party = (actor, mode = 'update', more = {}) => ({
  ...actor,
  manager: actor.manager ?? actor.userAgent.split('/')[0],
  mode,
  ...more,
});

const pipeline = (manager, userAgent) => ({ manager, userAgent, username: 'ci' });

export const PARTIES = {
  argo: party(argo, 'client-side-apply', { owner: { tool: 'argocd', name: 'shop' } }),
  flux: party(flux, 'server-side-apply', { owner: { tool: 'flux', name: 'apps', namespace: 'flux-system' } }),
  helmRelease: party(controller('helm-controller'), 'patch', {
    owner: { tool: 'flux-helm', name: 'web', namespace: 'shop' },
  }),
  helm: party(pipeline('helm', 'Helm/3.16.1'), 'patch', { owner: { tool: 'helm', name: 'web', namespace: 'shop' } }),
  terraformTyped: party(pipeline('HashiCorp', 'HashiCorp/1.0 Terraform/1.9.0'), 'patch'),
  terraformManifest: party(pipeline('Terraform', 'terraform-provider-kubernetes/v0.0.0'), 'server-side-apply'),
  pulumi: party(pipeline('pulumi-kubernetes-1f2e3d', 'pulumi-kubernetes/4.18.0'), 'server-side-apply'),
  kubectlApply: party(kubectl('kubectl-client-side-apply', 'ci'), 'client-side-apply'),
  kubectlScale: party(kubectl('kubectl'), 'scale'),
  eks: party({ manager: 'eks', username: 'eks:addon-manager', userAgent: 'eks' }, 'server-side-apply'),
  enforcer: party({ username: 'aksService', userAgent: 'admissionsenforcer/v0.0.0' }),
  operator: party(controller('tuner')),
  hpa: party(hpa, 'scale'),
  aggregator: party(builtIn('clusterrole-aggregation-controller'), 'server-side-apply', {
    manager: 'clusterrole-aggregation-controller',
  }),
};

export const IMAGE = ['spec', 'template', 'spec', 'containers', { key: 'name', value: 'app' }, 'image'];

export const situation = (more = {}) => ({
  kind: 'ping-pong',
  cause: null,
  confidence: 'proven',
  object: { cluster: 'prod', group: 'apps', resource: 'deployments', namespace: 'shop', name: 'web.v2' },
  parties: [PARTIES.argo, PARTIES.operator],
  fields: [IMAGE],
  body: object('apps/v1', 'Deployment', 'shop/web.v2', {
    spec: { replicas: 2, template: { spec: { containers: [{ name: 'proxy' }, { name: 'app', image: 'app:1' }] } } },
  }),
  ...more,
});

/** The code of every step of every fix, in order. */
export function codeOf(more, language) {
  return explain(situation(more))
    .fixes.flatMap(({ steps }) => steps)
    .flatMap(({ code }) => (code?.language === language ? [code.text] : []));
}

export const HOSTILE = [
  `'; echo owned; '`,
  '$(echo owned) `echo owned` $HOME !!',
  '--server=elsewhere',
  'a"b\\c\\(1) %{x} $' + '{x}',
  'line\nbreak\r\u001b[2J\u0085\u202e\u2028\u{e0001}',
  'a/b~c.d*',
  'no',
  '0755',
  '~',
  '# é 🎉: {',
];
