import { byObject } from '../../base/memo.js';
import { DAY, MINUTE } from '../../base/time.js';
import { isControlPlane } from '../../kubernetes/actor.js';
import { resourceName } from '../../kubernetes/identity.js';
import { dig, isObject, type Json, type JsonObject } from '../../kubernetes/json.js';
import { type Context, neighbourOf, ownerOf } from '../context.js';
import type { Detector, Finding } from '../finding.js';
import { forget, recall, remember, spentUntil, type TrackedObject } from '../objects.js';
import { latestGaps, pushBounded, setBounded } from '../series.js';
import { asIs, mapOf, record } from '../state/codec.js';
import { STEP_LIST } from '../state/records.js';
import { type Step, withoutPod } from '../step.js';

const NAME = 'create-storm';
const CHILD = 'create-storm-child';
const KINDS_OF_CHILD = 8;
const CREATES = 200;
// An operator may create all that it needs in one go. A leak goes on.
const SHORTEST_STORM = MINUTE;
const BUSY_TENTHS = 7;
const FACTOR_FOR_AN_UNSEEN_OWNER = 3;

// Owners whose children follow their work, or the nodes, and not a number in their spec.
const FAN_OUT =
  /^(Node|Namespace|Pod|DaemonSet|Service|Workflow|PipelineRun|SparkApplication|ApplicationSet|NodePool|Backup|Restore|ScaledJob|CustomResourceDefinition)$/;
const AMOUNT = /replicas?(count)?$|^(completions|parallelism|count|size|instances|workers)$|Limit$/i;

interface Brood {
  /** Created minus deleted. */
  alive: number;
  asked: number;
  creates: Step[];
}

const MEMORY = mapOf(record<Brood>({ alive: 'alive', asked: 'asked', creates: ['creates', STEP_LIST] }));

/** Finds an owner whose children pile up beyond anything it asked for. */
export const createStorm: Detector = {
  name: NAME,
  memory: { [NAME]: MEMORY, [CHILD]: asIs() },
  observe(context: Context): Finding | undefined {
    const { object, step } = context;
    if (step.outcome !== 'changed' || (step.verb !== 'create' && step.verb !== 'delete')) return undefined;
    const reference = object.parents.find(({ uid }) => uid !== undefined);
    if (!reference || FAN_OUT.test(reference.kind ?? '')) return undefined;
    // No two definitions are alike, however many a package installs.
    if (object.id.resource === 'customresourcedefinitions') return undefined;
    // Only the first delete of a child counts.
    if (step.verb === 'delete' && recall(object, CHILD) === 'deleted') return undefined;
    if (step.verb === 'delete') object.memory[CHILD] = 'deleted';
    else forget(object, CHILD);

    const owner = ownerOf(context) as TrackedObject;
    const broods = remember(owner, NAME, () => new Map<string, Brood>());
    const resource = resourceName(object.id);
    const key = `${reference.uid}\n${resource}`;
    const brood = broods.get(key) ?? { alive: 0, asked: 0, creates: [] };
    setBounded(broods, key, brood, KINDS_OF_CHILD);
    if (step.verb === 'delete') {
      brood.alive = Math.max(0, brood.alive - 1);
      if (brood.creates.length > brood.alive) brood.creates.shift();
      return undefined;
    }
    forgetBefore(brood, step.time - DAY, neighbourOf(context, '')?.clearedBy);
    brood.alive++;
    brood.asked = Math.max(brood.asked, owner.view.body ? amountAskedBy(owner.view.body) : 0);
    pushBounded(brood.creates, step, CREATES);
    return judge(brood, owner, resource, context);
  },
};

/** Children older than `time` may have been deleted unseen, and a delete of the collection may have taken all. */
function forgetBefore(brood: Brood, time: number, cleared: Step | undefined): void {
  if (cleared && cleared.time >= (brood.creates.at(-1)?.time ?? 0)) Object.assign(brood, { alive: 0, creates: [] });
  while (brood.creates[0] && brood.creates[0].time < time) {
    brood.creates.shift();
    brood.alive = Math.min(brood.alive - 1, brood.creates.length);
  }
}

const amountAskedBy = byObject(({ spec }: JsonObject) => amountAskedFor(spec, ''));

function amountAskedFor(value: Json | undefined, key: string): number {
  if (typeof value === 'number') return AMOUNT.test(key) ? value : 0;
  let amount = 0;
  if (Array.isArray(value)) for (const item of value) amount += amountAskedFor(item, key);
  else if (isObject(value)) for (const member in value) amount += amountAskedFor(value[member], member);
  return amount;
}

/** Whether the creates are spread over their time, unlike a burst and a straggler. */
function isSteady(creates: readonly Step[]): boolean {
  const start = (creates[0] as Step).time;
  const span = (creates.at(-1) as Step).time - start;
  const tenths: number[] = [];
  for (const { time } of creates) {
    const tenth = Math.min(9, Math.floor((10 * (time - start)) / span));
    if (!tenths.includes(tenth) && tenths.push(tenth) >= BUSY_TENTHS) return true;
  }
  return false;
}

function judge(brood: Brood, owner: TrackedObject, resource: string, { settings, step }: Context): Finding | undefined {
  const isSeen = owner.view.body !== undefined;
  // Kubernetes' own controllers create what they are asked for, which an unseen owner does not tell.
  if (!isSeen && isControlPlane(step.writer)) return undefined;
  // A schedule asks for a child each time, and its operator keeps them for as long as it is told to.
  if (dig(owner.view.body, 'spec', 'schedule') !== undefined && !isControlPlane(step.writer)) return undefined;
  const allowance = settings.thresholds.stormChildren * (isSeen ? 1 : FACTOR_FOR_AN_UNSEEN_OWNER);
  if (brood.alive < brood.asked + allowance) return undefined;
  const since = spentUntil(owner, NAME);
  const creates = brood.creates.filter(({ time, writer }) => time > since && writer.key === step.writer.key);
  if (creates.length < Math.min(allowance, CREATES) / 2) return undefined;
  const hasLasted = step.time - (creates[0] as Step).time >= SHORTEST_STORM && isSteady(creates);
  if (!hasLasted && brood.alive < brood.asked + 10 * allowance) return undefined;
  return {
    kind: 'create-storm',
    on: owner,
    proven: isSeen,
    onStatus: false,
    parties: [withoutPod(step.writer)],
    steps: creates,
    periods: latestGaps(creates, 20),
    fields: [],
    details: {
      children: { resource, count: brood.alive },
      notes: isSeen ? [] : ['The log has no body of the owner, so it does not show how many children it asks for.'],
    },
  };
}
