import { isControlPlane } from '../../kubernetes/actor.js';
import { type FieldPath, formatPath } from '../../kubernetes/path.js';
import { areAmong } from '../episode.js';
import type { Context, Detector, Finding } from '../finding.js';
import { ABSENT, isFollower, type Move, toMove } from '../move.js';
import { recall, remember } from '../objects.js';
import { countBy, share } from '../series.js';
import { type Contest, judgeField } from './contest.js';
import { webhookOver } from './webhook.js';

const NAME = 'reversals';
const MOVES_PER_FIELD = 48;
const FIELDS_PER_OBJECT = 64;

interface Trail {
  moves: Move[];
  reversed: boolean;
}
type Trails = Map<string, Trail>;

/** Finds `ping-pong` and `flapping` in bodies. Each field has its own history, so busy neighbours cannot crowd it out. */
export const reversals: Detector = {
  name: NAME,
  observe(context: Context): Finding[] | undefined {
    const { object, step, changes } = context;
    if (step.verb === 'create' && step.stored) object.memory[NAME] = undefined;
    // The control plane never fights itself, so most of its changes matter only once somebody else touches the field.
    const startsTrails =
      !isControlPlane(step.writer) || step.writer.mode === 'scale' || step.writer.mode === 'server-side-apply';
    if (changes.length === 0 || (!startsTrails && !recall(object, NAME))) return undefined;

    const trails = remember<Trails>(object, NAME, () => new Map());
    const contests: Contest[] = [];
    const telling = changes.filter(({ path }) => !isFollower(path));
    for (const change of (telling.length > 0 ? telling : changes).slice(0, FIELDS_PER_OBJECT)) {
      const trail = trailOf(trails, change.path, startsTrails);
      if (!trail) continue;
      const move = toMove(change, step);
      trail.reversed ||= trail.moves.some(({ before }) => before === move.after);
      append(trail.moves, move);
      const fresh = trail.moves.filter((earlier) => earlier.step.time > (object.spentUntil[NAME] ?? 0));
      const contest = judgeField(change.path, fresh, context);
      if (contest) contests.push(contest);
    }
    return contests.length > 0 ? byParties(contests).map((fight) => toFinding(fight, context)) : undefined;
  },
};

function trailOf(trails: Trails, path: FieldPath, create: boolean): Trail | undefined {
  const key = formatPath(path);
  const trail = trails.get(key) ?? (create ? { moves: [], reversed: false } : undefined);
  if (!trail) return undefined;
  trails.delete(key);
  if (trails.size >= FIELDS_PER_OBJECT) trails.delete(leastPromising(trails));
  trails.set(key, trail);
  return trail;
}

/** The oldest field that has never been reversed, of the writer who touches the most. */
function leastPromising(trails: Trails): string {
  const writerOf = ([, { moves }]: [string, Trail]): string | undefined => moves.at(-1)?.step.writer.key;
  const unreversed = [...trails].filter(([, { reversed }]) => !reversed);
  const candidates = unreversed.length > 0 ? unreversed : [...trails];
  const counts = countBy(candidates, writerOf);
  const most = Math.max(...counts.values());
  return candidates.find((candidate) => counts.get(writerOf(candidate)) === most)?.[0] ?? '';
}

/** An autoscaler's steps between two resets are dropped first, or they would push the resets out. */
function append(moves: Move[], move: Move): void {
  if (moves.push(move) <= MOVES_PER_FIELD) return;
  const scalerAt = (i: number): string | undefined =>
    moves[i]?.step.writer.mode === 'scale' ? moves[i].step.writer.key : undefined;
  const between = moves.findIndex(
    (_, i) => scalerAt(i) !== undefined && scalerAt(i - 1) === scalerAt(i) && scalerAt(i + 1) === scalerAt(i),
  );
  moves.splice(Math.max(0, between), 1);
}

function weight({ parties, path, moves }: Contest): number {
  const isSpec = path[0] !== 'status';
  const isMoreThanTime = moves.some(({ likeness }) => likeness !== 'timestamp-only');
  return Number(parties.length > 1) * 4 + Number(isSpec) * 2 + Number(isMoreThanTime);
}

/** One write can undo several rivals, and each is a fight of its own. Lesser fields of the same parties are left out. */
function byParties(contests: Contest[]): Contest[][] {
  const fights: Contest[][] = [];
  contests.sort(
    (a, b) =>
      weight(b) - weight(a) ||
      b.parties.length - a.parties.length ||
      (formatPath(a.path) < formatPath(b.path) ? -1 : 1),
  );
  for (const contest of contests) {
    const fight = fights.find(([lead]) => areAmong(contest.parties, lead?.parties ?? []));
    if (!fight) fights.push([contest]);
    else if (weight(contest) === weight(fight[0] as Contest)) fight.push(contest);
  }
  return fights;
}

function toFinding(fields: Contest[], { write }: Context): Finding {
  const lead = fields[0] as Contest;
  // A request shows no defaults, so a field that is absent from one may well be on the stored object.
  const isGuess = ({ step, after }: Move): boolean =>
    step.sight === 'request' && step.verb === 'update' && after === ABSENT;
  const isMutated = share(lead.moves, ({ step }) => step.mutated) >= 0.3;
  return {
    kind: lead.parties.length > 1 ? 'ping-pong' : 'flapping',
    proven: !lead.moves.some(isGuess),
    onStatus: lead.path[0] === 'status',
    parties: lead.parties,
    steps: lead.moves.map(({ step }) => step),
    periods: lead.periods,
    fields: fields.map(({ path, moves }) => ({ path, moves })),
    details: { webhook: isMutated ? webhookOver(write, lead.path) : undefined },
  };
}
