import type { Step, Writer } from './step.js';

// Every write in a fight is judged with the fight's whole history. These are plain loops because V8 runs them faster
// than chains of callbacks, and compiles them for far less.

/** A write, put down to one of the parties in a history. */
export interface Turn {
  step: Step;
  party: Writer;
  time: number;
}

/** In the order of their first turns. */
export function partiesIn(turns: readonly Turn[]): Writer[] {
  const parties: Writer[] = [];
  for (const { party } of turns) if (!parties.includes(party)) parties.push(party);
  return parties;
}

export function turnsBy<T extends Turn>(parties: readonly Writer[], turns: readonly T[]): T[] {
  const own: T[] = [];
  for (const turn of turns) if (parties.includes(turn.party)) own.push(turn);
  return own;
}

/** When `party` had its turns. */
export function timesOf(party: Writer, turns: readonly Turn[]): number[] {
  const times: number[] = [];
  for (const turn of turns) if (turn.party === party) times.push(turn.time);
  return times;
}

/** The first turn, and each that follows one of another party. */
export function takeoversIn<T extends Turn>(turns: readonly T[]): T[] {
  const takeovers: T[] = [];
  let holder: Writer | undefined;
  for (const turn of turns) {
    if (turn.party !== holder) takeovers.push(turn);
    holder = turn.party;
  }
  return takeovers;
}

export function stepsOf(items: readonly { step: Step }[]): Step[] {
  const steps: Step[] = [];
  for (const { step } of items) steps.push(step);
  return steps;
}
