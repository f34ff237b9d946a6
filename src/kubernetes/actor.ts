import { byObject, byText } from '../base/memo.js';

/** The deployment tool's unit that an object belongs to. */
export interface Owner {
  /** `flux` is a Kustomization, `flux-helm` a HelmRelease. */
  tool: 'argocd' | 'flux' | 'flux-helm' | 'helm';
  name: string;
  namespace?: string;
}

/** Who sent a write. Two actors can share a manager name. */
export interface Actor {
  /** The field manager as the API server records it. */
  manager: string;
  username: string;
  userAgent: string;
  pod?: string;
  owner?: Owner;
}

/** How an actor writes, which decides the steps of a fix. */
export type WriteMode = 'server-side-apply' | 'client-side-apply' | 'patch' | 'update' | 'scale' | 'create' | 'delete';

/** The user agent up to its first slash: the name of the program. */
export function programOf(userAgent: string): string {
  const slash = userAgent.indexOf('/');
  return slash < 0 ? userAgent : userAgent.slice(0, slash);
}

/** The controller inside kube-controller-manager, which ends its user agent with the controller's name or account. */
export function builtInController({ userAgent, username }: Actor): string | undefined {
  if (programOf(userAgent) !== 'kube-controller-manager') return undefined;
  const tail = /kubernetes\/[^/]*\/(.+)$/.exec(userAgent)?.[1] ?? username;
  return tail.slice(tail.lastIndexOf(':') + 1);
}

/** Tells controllers apart, but not the pods of one controller: those change with every restart. */
export function controllerKey(actor: Actor): string {
  const owner = actor.owner ? `${actor.owner.tool}/${actor.owner.namespace ?? ''}/${actor.owner.name}` : '';
  return `${actor.manager}\n${actor.username}\n${builtInController(actor) ?? ''}\n${owner}`;
}

const CONTROL_PLANE = new Set([
  'kube-controller-manager',
  'kube-scheduler',
  'kube-apiserver',
  'kubelet',
  'cloud-controller-manager',
  'k3s',
]);

export const isControlPlane = byObject(
  ({ userAgent, username }: Actor): boolean =>
    CONTROL_PLANE.has(programOf(userAgent)) || /^system:(node:|kube-|apiserver$)/.test(username),
);

export function isServiceAccount({ username }: Actor): boolean {
  return username.startsWith('system:serviceaccount:');
}

const isCommandLineAgent = byText((userAgent) =>
  /^(kubectl(-[\w-]+)?|oc|k9s|helm|flux|argocd-server|Mozilla|Lens|node-fetch|Headlamp|dashboard)(\.exe)?$/i.test(
    programOf(userAgent),
  ),
);

/** A person or a pipeline at a command line or console, as opposed to a program that reconciles. */
export function isCommandLine({ userAgent }: Actor): boolean {
  return isCommandLineAgent(userAgent);
}

export function isPerson(actor: Actor): boolean {
  return isCommandLine(actor) && !isServiceAccount(actor);
}

export function isAutoscaler(actor: Actor): boolean {
  return /autoscal|^keda|\bhpa\b/i.test(builtInController(actor) ?? actor.manager);
}
