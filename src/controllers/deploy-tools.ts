import { byText } from '../base/memo.js';
import type { Owner } from '../kubernetes/actor.js';
import { type Json, textAt } from '../kubernetes/json.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export type DeployTool = Owner['tool'] | 'terraform' | 'pulumi' | 'kubectl' | 'eks-addon' | 'other';

const MANAGERS: [RegExp, DeployTool][] = [
  [/^argocd-(application-)?controller$/, 'argocd'],
  [/^kustomize-controller$/, 'flux'],
  [/^helm-controller$/, 'flux-helm'],
  [/^helm$/i, 'helm'],
  [/^(Terraform|HashiCorp)$|^terraform-provider-/, 'terraform'],
  [/^pulumi-/, 'pulumi'],
  [/^kubectl(-client-side-apply|-create|-replace)?$/, 'kubectl'],
  [/^eks$/, 'eks-addon'],
  [/^(kubecfg|kapp|tanka|skaffold|flux|werf|fleetagent)$/, 'other'],
];

/** The tool that applies manifests under this manager name, if it is one. */
export const deployToolOf = byText(
  (manager): DeployTool | undefined => MANAGERS.find(([pattern]) => pattern.test(manager))?.[1],
);

/**
 * The owner that `tool` marked on the object. Ordinary charts set Argo CD's older mark, the instance label, so ask
 * about `argocd` only when Argo CD is known to write the object.
 */
export function ownerMarkedBy(tool: DeployTool | undefined, object: Json | undefined): Owner | undefined {
  if (tool === undefined) return undefined;
  const label = (key: string): string | undefined => textAt(object, 'metadata', 'labels', key);
  const annotation = (key: string): string | undefined => textAt(object, 'metadata', 'annotations', key);
  const owner = (marker: Owner['tool'], name?: string, namespace?: string): Owner | undefined =>
    name ? { tool: marker, name, ...(namespace && { namespace }) } : undefined;
  switch (tool) {
    case 'argocd': {
      const application =
        annotation('argocd.argoproj.io/tracking-id')?.split(':')[0] ??
        label('argocd.argoproj.io/instance') ??
        label('app.kubernetes.io/instance');
      // An Application outside Argo CD's own namespace is tracked as `namespace_name`.
      const [name, namespace] = application?.split('_', 2).reverse() ?? [];
      return owner(tool, name, namespace);
    }
    case 'flux':
      return owner(tool, label('kustomize.toolkit.fluxcd.io/name'), label('kustomize.toolkit.fluxcd.io/namespace'));
    case 'flux-helm':
      return owner(tool, label('helm.toolkit.fluxcd.io/name'), label('helm.toolkit.fluxcd.io/namespace'));
    case 'helm':
      return owner(tool, annotation('meta.helm.sh/release-name'), annotation('meta.helm.sh/release-namespace'));
    default:
      return undefined;
  }
}
