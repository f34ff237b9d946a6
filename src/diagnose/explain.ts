import type { Fix } from '../incident/incident.js';
import type { Actor } from '../kubernetes/actor.js';
import type { Situation } from './situation.js';

export interface Explanation {
  summary: string;
  fixes: Fix[];
}

export function nameActor(actor: Actor): string {
  return actor.manager;
}

export function explain(situation: Situation): Explanation {
  return { summary: situation.parties.map(nameActor).join(' and '), fixes: [] };
}
