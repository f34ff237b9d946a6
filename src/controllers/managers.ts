import { globMatcher } from '../base/glob.js';
import { isCommandLine } from '../kubernetes/actor.js';
import { deployToolOf } from './deploy-tools.js';
import { isLiveController } from './leftovers.js';

// A dump shows no writes, so what a manager is has to be read from its name.

/** A program that keeps running and puts its values back. Deployment tools are not meant. */
export function isController(manager: string, configured: readonly string[] = []): boolean {
  if (configured.some((glob) => globMatcher(glob)(manager))) return true;
  if (deployToolOf(manager) || isPerson(manager)) return false;
  return isLiveController(manager) || /controller|operator|injector/i.test(manager);
}

/** A deployment tool that applies again and again by itself. */
export function isReconciler(manager: string): boolean {
  return /^(argocd|flux|flux-helm|eks-addon)$/.test(deployToolOf(manager) ?? '');
}

export function isPerson(manager: string): boolean {
  return (
    /^kubectl|^(flux-client-side-apply|before-first-apply)$/.test(manager) ||
    isCommandLine({ manager, username: '', userAgent: manager })
  );
}

/** A person's tool for changing single fields, such as `kubectl edit`. */
export function isEditor(manager: string): boolean {
  return isPerson(manager) && !deployToolOf(manager);
}
