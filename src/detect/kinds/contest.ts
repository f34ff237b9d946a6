import { isControlPlane, programOf } from '../../kubernetes/actor.js';
import type { FieldPath } from '../../kubernetes/path.js';
import type { Context } from '../context.js';
import type { Move } from '../move.js';
import { partiesOf } from '../parties.js';
import { countBy, startOfRun } from '../series.js';
import type { Writer } from '../step.js';
import { isFlapping } from './flapping.js';
import { isPingPong } from './ping-pong.js';

/** A move with its place in the field's history. */
export interface Turn extends Move {
  move: Move;
  party: Writer;
  time: number;
  /** It returns the field to a value that an earlier write took away. */
  isReversal: boolean;
  previous?: Turn;
}

/** A field that is being fought over. */
export interface Contest {
  path: FieldPath;
  parties: Writer[];
  moves: Move[];
  periods: number[];
}

const FEWEST_MOVES = 4;
const SHORTEST_RUN = 6;
// Somebody who touched the field a few times during a long fight is a bystander.
const SMALLEST_SHARE_OF_BUSIEST = 0.2;

function toTurns(moves: readonly Move[]): Turn[] {
  const parties = partiesOf(moves.map(({ step }) => step));
  const abandoned = new Set<string>();
  let previous: Turn | undefined;
  return moves.map((move, i) => {
    const { step, before, after, text, likeness } = move;
    const party = parties[i] as Writer;
    previous = {
      move,
      step,
      before,
      after,
      text,
      likeness,
      party,
      time: step.time,
      isReversal: abandoned.has(after),
      previous,
    };
    abandoned.add(move.before);
    return previous;
  });
}

/** Judges a field after its latest move. */
export function judgeField(path: FieldPath, moves: readonly Move[], context: Context): Contest | undefined {
  if (moves.length < FEWEST_MOVES || !mayBeContested(moves)) return undefined;
  const turns = toTurns(moves);
  const contest = judgeRivals(path, turns, context) ?? judgeLoneWriter(path, turns, context);
  if (!contest || contest.parties.every(isControlPlane)) return undefined;
  return { path, parties: contest.parties, periods: contest.periods, moves: contest.run.map(({ move }) => move) };
}

interface Verdict {
  parties: Writer[];
  run: Turn[];
  periods: number[];
}

function latestRun(turns: readonly Turn[]): Turn[] {
  return turns.slice(
    startOfRun(
      turns.map(({ time }) => time),
      SHORTEST_RUN,
    ),
  );
}

/** Parties are weighed by how often they take the field over: an autoscaler may move it many times in between. */
function judgeRivals(path: FieldPath, turns: readonly Turn[], context: Context): Verdict | undefined {
  const latest = turns.at(-1) as Turn;
  if (latest.party === latest.previous?.party) return undefined;
  const takeovers = latestRun(turns.filter(({ party, previous }) => party !== previous?.party));
  const counts = countBy(takeovers, ({ party }) => party);
  const fewest = Math.max(2, SMALLEST_SHARE_OF_BUSIEST * Math.max(...counts.values()));
  const parties = [...counts].filter(([, count]) => count >= fewest).map(([party]) => party);
  if (parties.length < 2 || !parties.includes(latest.party)) return undefined;

  const isByParty = ({ party }: Turn): boolean => parties.includes(party);
  // A controller that hands its status from one of its managers to another is still one writer.
  const isFight = path[0] === 'status' && areOneProcess(parties) ? isFlapping : isPingPong;
  if (!isFight(path, turns.filter(isByParty), context)) return undefined;
  const run = turns.slice(turns.indexOf(takeovers[0] as Turn)).filter(isByParty);
  return { parties, run, periods: periodsOfParties(run) };
}

function judgeLoneWriter(path: FieldPath, turns: readonly Turn[], context: Context): Verdict | undefined {
  const { party } = turns.at(-1) as Turn;
  const isOwn = (turn: Turn): boolean => turn.party === party;
  const recent = latestRun(turns);
  const run = recent.filter(isOwn);
  const isAlone = recent.length - run.length <= Math.max(1, SMALLEST_SHARE_OF_BUSIEST * run.length);
  if (!isAlone || !isFlapping(path, turns.filter(isOwn), context)) return undefined;
  return { parties: [party], run, periods: periodsOfValues(run) };
}

/** Rules out, cheaply, a field that one writer only ever moves forward. */
function mayBeContested(moves: readonly Move[]): boolean {
  const last = moves.at(-1) as Move;
  const previous = (moves.at(-2) as Move).step.writer;
  const changedHands = previous.key !== last.step.writer.key || previous.pod !== last.step.writer.pod;
  return changedHands || last.likeness === 'order-only' || moves.some(({ before }) => before === last.after);
}

export function areOneProcess(parties: readonly Writer[]): boolean {
  const processes = parties.map(({ username, userAgent, pod, owner }) =>
    // cert-manager names its user agent after each of its controllers.
    [
      username,
      username.startsWith('system:serviceaccount:') ? programOf(userAgent).split('-')[0] : userAgent,
      pod,
      owner?.name,
    ].join(),
  );
  return new Set(processes).size === 1;
}

/** From each time a party takes the field to the next time it does. */
function periodsOfParties(turns: readonly Turn[]): number[] {
  const takeovers = turns.filter((turn, i) => turn.party !== turns[i - 1]?.party);
  return timesBetween(takeovers, ({ party }) => party);
}

function periodsOfValues(turns: readonly Turn[]): number[] {
  const returns = timesBetween(turns, ({ after }) => after);
  // A long list in random order may never come back to an earlier one.
  if (returns.length >= turns.length / 2) return returns;
  return turns.slice(2).map(({ time }, i) => time - (turns[i] as Turn).time);
}

function timesBetween(turns: readonly Turn[], keyOf: (turn: Turn) => unknown): number[] {
  const lastTime = new Map<unknown, number>();
  const times: number[] = [];
  for (const turn of turns) {
    const earlier = lastTime.get(keyOf(turn));
    lastTime.set(keyOf(turn), turn.time);
    if (earlier !== undefined) times.push(turn.time - earlier);
  }
  return times;
}
