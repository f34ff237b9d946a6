import type { Owner } from '../kubernetes/actor.js';
import { type Json, textAt } from '../kubernetes/json.js';
import { type FieldPath, valueAt } from '../kubernetes/path.js';
import { ownerMarkedBy } from './deploy-tools.js';

const label = (key: string): FieldPath => ['metadata', 'labels', key];
const annotation = (key: string): FieldPath => ['metadata', 'annotations', key];

/** Charts put their release's name here, and Argo CD once tracked objects by it. */
export const INSTANCE_LABEL = label('app.kubernetes.io/instance');

/** Outermost tool first: a HelmRelease also leaves Helm's marks. */
const TOOLS: Record<Owner['tool'], { manager: string; marks: FieldPath[] }> = {
  argocd: {
    manager: 'argocd-controller',
    marks: [annotation('argocd.argoproj.io/tracking-id'), label('argocd.argoproj.io/instance')],
  },
  flux: {
    manager: 'kustomize-controller',
    marks: [label('kustomize.toolkit.fluxcd.io/name'), label('kustomize.toolkit.fluxcd.io/namespace')],
  },
  'flux-helm': {
    manager: 'helm-controller',
    marks: [label('helm.toolkit.fluxcd.io/name'), label('helm.toolkit.fluxcd.io/namespace')],
  },
  helm: {
    manager: 'helm',
    marks: [annotation('meta.helm.sh/release-name'), annotation('meta.helm.sh/release-namespace')],
  },
};

export function managerOfTool(tool: Owner['tool']): string {
  return TOOLS[tool].manager;
}

export function marksOfTool(tool: Owner['tool']): FieldPath[] {
  return TOOLS[tool].marks;
}

/** The owners that an object names beyond doubt, so not by the instance label alone. */
export function markedOwners(object: Json | undefined): Owner[] {
  return (Object.keys(TOOLS) as Owner['tool'][])
    .filter((tool) => marksOfTool(tool).some((mark) => valueAt(object, mark)))
    .flatMap((tool) => ownerMarkedBy(tool, object) ?? []);
}

export function instanceOf(object: Json | undefined): string | undefined {
  return textAt(valueAt(object, INSTANCE_LABEL));
}
