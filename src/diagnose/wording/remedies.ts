// Fixes that several kinds and causes share, each built for the tool of the party it addresses.
import type { Fix, FixStep } from '../../incident/incident.js';
import { formatPath, isWithin } from '../../kubernetes/path.js';
import { kubectl } from '../code/snippet.js';
import { allFields } from '../phrases.js';
import { type NamedParty, type Scene, UNKNOWN_APPLIER } from '../scene.js';
import { appliersIn, partiesIn, toolOf } from '../tools/index.js';
import { repair } from '../tools/operator.js';
import type { Applier } from '../tools/tool.js';
import { handOverReplicas, REPLICAS } from './replicas.js';

/** The party that overwrites what `isOwner` rightly sets. */
export function intruder(scene: Scene, isOwner: (party: NamedParty) => boolean): NamedParty {
  const rest = scene.parties.filter((party) => !isOwner(party));
  return rest.find((party) => toolOf(party).role === 'applier') ?? rest[0] ?? UNKNOWN_APPLIER;
}

export function ignoreRules(scene: Scene, party: NamedParty, tool: Applier): Fix[] {
  return tool.ignore?.(scene, party) ?? [];
}

export function touchesPodTemplate({ fields }: Pick<Scene, 'fields'>): boolean {
  return fields.some((path) => isWithin(formatPath(path), '.spec.template'));
}

function omit(scene: Scene, party: NamedParty, tool: Applier, caution?: string): Fix {
  const fields = allFields(scene.fields);
  if (party.removes) {
    const text = `Add ${fields} to ${tool.source(party)}, with the value that the other side sets.`;
    return { title: 'Declare the field in the manifest', steps: [{ text }] };
  }
  const rollout = touchesPodTemplate(scene) ? ' That restarts the pods.' : '';
  const step = {
    text: `Remove ${fields} from ${tool.source(party)}.`,
    caution: caution ?? `The next apply may clear it once, until the other side sets it again.${rollout}`,
  };
  return { title: 'Leave the field out of the manifest', steps: [step] };
}

/** The ways to make `party` stop writing the scene's fields. `caution` is the side effect of omitting them. */
export function giveWay(scene: Scene, party: NamedParty, caution?: string): Fix[] {
  const tool = toolOf(party);
  if (tool.role !== 'applier') return tool.giveWay(scene, party);
  const ignoring = ignoreRules(scene, party, tool);
  // Whoever the other side is, merely omitting the count would scale the workload down.
  const hasReplicas = scene.fields.some((path) => formatPath(path) === formatPath(REPLICAS));
  return hasReplicas
    ? handOverReplicas(scene, party, tool, ignoring)
    : [omit(scene, party, tool, caution), ...ignoring];
}

/** For a fault in the values that are written: an edit for each applier's manifests, advice for each operator's code. */
export function correctValues(scene: Scene, title: string, edit: (source: string) => string, advice: string): Fix[] {
  return [
    ...appliersIn(scene).flatMap(([party, tool]) => [
      { title, steps: [{ text: edit(tool.source(party)) }] },
      ...ignoreRules(scene, party, tool),
    ]),
    ...partiesIn(scene, 'operator').map((party) => repair(party, advice)),
  ];
}

/** The last resort, for a writer whose code and settings are not the user's. */
export function findTrigger({ object }: Scene): Fix {
  const steps: FixStep[] = [
    { text: 'Read the events of the object:', code: kubectl('describe', object) },
    { text: "Read the writer's own log at the times in the evidence, and correct or stop what it reacts to." },
  ];
  return { title: 'Find what sets it off', steps };
}

/** `fixes`, or the last resort if there are none. */
export function orFindTrigger(scene: Scene, fixes: Fix[]): Fix[] {
  return fixes.length > 0 ? fixes : [findTrigger(scene)];
}
