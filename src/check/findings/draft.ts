import type { FieldPath } from '../../kubernetes/path.js';
import type { Party, Situation } from '../../model/situation.js';

/** What a rule found on one object, before it is redacted, explained and given an ID. */
export interface Draft extends Pick<Situation, 'kind' | 'cause' | 'departed'> {
  /** By default, proven. */
  confidence?: Situation['confidence'];
  /** The applier comes first. */
  parties: Party[];
  fields: FieldPath[];
  notes: string[];
}

/** A controller that no dump has shown at work yet, under the names that it has by default. */
export function expectedParty(manager: string, mode: Party['mode'], userAgent: string = manager): Party {
  return { manager, username: '', userAgent, mode };
}
