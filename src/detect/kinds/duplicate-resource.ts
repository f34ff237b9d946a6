import { deployToolOf } from '../../controllers/deploy-tools.js';
import { objectsAt, textAt } from '../../kubernetes/json.js';
import type { Context } from '../context.js';
import type { Detector, Ending, Finding } from '../finding.js';
import { withoutPod } from '../step.js';

const REPEATED = /^Resource [^/\s]*\/([^/\s]+)\/([^/\s]*)\/(\S+) appeared \d+ times/;
const LISTED = 50;

/** Finds Argo CD's warning that an Application defines an object twice. It applies only the last, so nothing flaps. */
export const duplicateResource: Detector = {
  name: 'duplicate-resource',
  seesIgnored: true,
  observe({ object, step, write }: Context): Finding | Ending | undefined {
    const { id, view } = object;
    if (id.group !== 'argoproj.io' || id.resource !== 'applications') return undefined;
    if (step.verb === 'delete') return step.stored ? 'gone' : undefined;
    const body = write.response ?? (step.sight === 'request' ? view.body : undefined);
    if (body?.status === undefined) return undefined;

    const duplicates = objectsAt(body, 'status', 'conditions')
      .filter(({ type }) => type === 'RepeatedResourceWarning')
      .flatMap((condition) => {
        const [, kind, namespace, name] = REPEATED.exec(textAt(condition, 'message') ?? '') ?? [];
        return name ? [`${kind} ${namespace ? `${namespace}/` : ''}${name}`] : [];
      });
    if (duplicates.length === 0)
      return !write.response && view.partial && step.outcome !== 'changed' ? undefined : 'gone';
    // Others who write the Application carry the warning along, and are not its author.
    if (deployToolOf(step.writer.manager) !== 'argocd') return undefined;
    const listed = duplicates.sort().slice(0, LISTED);
    return {
      kind: 'duplicate-resource',
      proven: true,
      onStatus: false,
      parties: [{ ...withoutPod(step.writer), owner: { tool: 'argocd', name: id.name, namespace: id.namespace } }],
      steps: [step],
      periods: [],
      fields: [],
      details: { duplicates: listed, notes: [`Defined more than once: ${listed.join(', ')}.`] },
    };
  },
};
