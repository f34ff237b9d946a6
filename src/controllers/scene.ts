import { resourceOfKind } from '../kubernetes/identity.js';
import { textAt } from '../kubernetes/json.js';
import type { FieldPath } from '../kubernetes/path.js';
import { parseSealed } from '../kubernetes/sealed.js';
import type { Party, Situation } from '../model/situation.js';
import { nameActors } from './names.js';

export interface NamedParty extends Party {
  name: string;
}

/** A situation made ready for wording: its parties have names, and its fields can be printed. */
export interface Scene extends Situation {
  parties: NamedParty[];
}

/** Stands in for an applier that `check` was not told of. */
export const UNKNOWN_APPLIER: NamedParty = {
  name: 'the applier',
  manager: '',
  username: '',
  userAgent: '',
  mode: 'patch',
};

export function isUnknown({ manager, username, userAgent }: Party): boolean {
  return !manager && !username && !userAgent;
}

/** False where a list item on the way is known only by a redacted key. */
export function isPrintable(path: FieldPath): boolean {
  return path.every((segment) => typeof segment === 'string' || !parseSealed(segment.value));
}

export function toScene(situation: Situation): Scene {
  const names = nameActors(situation.parties);
  return {
    ...situation,
    parties: situation.parties.map((party, i) => ({
      ...party,
      name: isUnknown(party) ? UNKNOWN_APPLIER.name : (names[i] as string),
    })),
    fields: situation.fields.filter(isPrintable),
  };
}

export function firstParty(scene: Scene): NamedParty {
  return scene.parties[0] ?? UNKNOWN_APPLIER;
}

export function othersThan(scene: Scene, party: NamedParty): NamedParty[] {
  return scene.parties.filter((other) => other !== party);
}

/** Whether nothing has happened yet: the finding comes from manifests, not from a log. */
export function isForecast({ kind }: Situation): boolean {
  return kind === 'will-fight' || kind === 'drift';
}

// The kinds that fights most often concern, for logs without bodies.
const COMMON_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Service', 'ConfigMap', 'Secret', 'ClusterRole'];

export function kindOf({ body, object }: Situation): string | undefined {
  const stated = textAt(body, 'kind');
  if (stated && !parseSealed(stated)) return stated;
  return COMMON_KINDS.find((kind) => resourceOfKind(kind) === object.resource);
}
