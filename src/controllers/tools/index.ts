import { isCommandLine, isControlPlane } from '../../kubernetes/actor.js';
import type { FixStep } from '../../model/incident.js';
import { type DeployTool, deployToolOf } from '../deploy-tools.js';
import { isUnknown, type NamedParty, type Scene } from '../scene.js';
import { aks, isAks } from './aks.js';
import { argocd } from './argocd.js';
import { eksAddon } from './eks-addon.js';
import { helmRelease, kustomization } from './flux.js';
import { helm } from './helm.js';
import { kubectlApply, otherApplier, script } from './kubectl.js';
import { operator } from './operator.js';
import { pulumi } from './pulumi.js';
import { terraform } from './terraform.js';
import type { Applier, Tool } from './tool.js';

const TOOLS: Record<DeployTool, Tool> = {
  argocd,
  flux: kustomization,
  'flux-helm': helmRelease,
  helm,
  terraform,
  pulumi,
  kubectl: kubectlApply,
  'eks-addon': eksAddon,
  other: otherApplier,
};

const controlPlane: Tool = { role: 'platform', giveWay: () => [] };

export function toolOf(party: NamedParty): Tool {
  if (isAks(party)) return aks;
  if (isControlPlane(party) || /^(kube-controller-manager|clusterrole-aggregation-controller)$/.test(party.manager)) {
    return controlPlane;
  }
  const known = party.owner?.tool ?? deployToolOf(party.manager);
  // `kubectl scale` shares its field manager with a server-side apply.
  if (known === 'kubectl' && (party.mode === 'scale' || party.mode === 'delete')) return script;
  if (known) return TOOLS[known];
  if (isCommandLine(party) || party.manager.startsWith('kubectl-')) {
    return party.mode.endsWith('-apply') ? kubectlApply : script;
  }
  return isUnknown(party) || party.appliesManifests ? otherApplier : operator;
}

export function applierOf(party: NamedParty): Applier | undefined {
  const tool = toolOf(party);
  return tool.role === 'applier' ? tool : undefined;
}

export function partiesIn(scene: Scene, role: Tool['role']): NamedParty[] {
  return scene.parties.filter((party) => toolOf(party).role === role);
}

/** The parties that apply manifests, each with its tool. */
export function appliersIn(scene: Scene): [NamedParty, Applier][] {
  return partiesIn(scene, 'applier').map((party) => [party, applierOf(party) as Applier]);
}

/** A replace clears every field that the manifest omits, so omitting one helps only once the tool applies. */
export function stopReplacing({ mode, username }: NamedParty, tool: Applier): FixStep[] {
  return mode === 'update' && username && tool.stopReplacing ? [tool.stopReplacing] : [];
}
