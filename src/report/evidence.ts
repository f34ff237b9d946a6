import type { Evidence, Incident, Outcome } from '../incident/incident.js';

const OUTCOMES: Record<Outcome, string> = {
  changed: 'changed the object',
  'no-op': 'changed nothing',
  'dry-run': 'dry run',
  rejected: 'rejected',
  unknown: 'result not logged',
};

export function describeOutcome({ outcome, verb, value }: Evidence): string {
  if (outcome !== 'changed') return OUTCOMES[outcome];
  if (verb.startsWith('delete')) return 'deleted';
  if (value) return value === '*' ? 'set a new value' : `set ${value}`;
  return verb === 'create' ? 'created' : OUTCOMES.changed;
}

/** The evidence as one run of writes, or as the first and the latest when those in between were left out. */
export function evidenceRuns({ evidence, writes }: Incident): Evidence[][] {
  if (writes <= evidence.length || evidence.length < 2) return [evidence];
  // An incident does not record where the cut is; the longest pause is the best sign of it.
  const times = evidence.map(({ time }) => Date.parse(time));
  const pauses = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const cut = pauses.indexOf(Math.max(...pauses)) + 1;
  return [evidence.slice(0, cut), evidence.slice(cut)];
}
