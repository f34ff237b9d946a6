import type { Verb, Write } from '../audit/write.js';
import type { Party } from '../diagnose/situation.js';
import type { Outcome } from '../incident/incident.js';
import { type Actor, controllerKey, type WriteMode } from '../kubernetes/actor.js';
import { byObject } from '../memo.js';
import type { EffectTally } from './effects.js';
import { pushBounded, setBounded } from './series.js';
import type { Observation } from './view.js';

export interface Writer extends Party {
  /** `controllerKey` of the actor. */
  key: string;
}

/** What is remembered of a write: everything but its bodies. */
export interface Step {
  auditID: string;
  time: number;
  writer: Writer;
  verb: Verb;
  onStatus: boolean;
  outcome: Outcome;
  sight: Observation['sight'];
  /** It reached etcd, or may have. */
  stored: boolean;
  conflict: boolean;
  mutated: boolean;
  bytes: number;
  /** What followed it on this object's dependants, kept in case it turns out to be part of a fight. */
  aftermath?: EffectTally;
}

const USERS = 10_000;
const WRITERS_PER_USER = 16;

/** Gives equal writers one object, which keeps histories small and lets facts about a writer be remembered. */
export class Writers {
  readonly #byUsername = new Map<string, Writer[]>();

  of({ actor, mode }: Write): Writer {
    const known = this.#byUsername.get(actor.username) ?? [];
    for (const writer of known) if (writer.mode === mode && isSameActor(writer, actor)) return writer;
    const writer = toWriter(actor, mode, controllerKey(actor), actor.pod);
    pushBounded(known, writer, WRITERS_PER_USER);
    setBounded(this.#byUsername, actor.username, known, USERS);
    return writer;
  }
}

function toWriter({ manager, username, userAgent, owner }: Actor, mode: WriteMode, key: string, pod?: string): Writer {
  return { manager, username, userAgent, pod, owner, mode, key };
}

function isSameActor(a: Actor, b: Actor): boolean {
  return (
    a.manager === b.manager &&
    a.pod === b.pod &&
    a.userAgent === b.userAgent &&
    a.owner?.name === b.owner?.name &&
    a.owner?.namespace === b.owner?.namespace &&
    a.owner?.tool === b.owner?.tool
  );
}

export function toStep(write: Write, writer: Writer, observation: Observation, previous: Step | undefined): Step {
  const { outcome, sight, followsNoOp } = observation;
  return {
    auditID: write.auditID,
    // Repairing the order of concurrent writes can put a later request first.
    time: Math.max(write.time, previous?.time ?? 0),
    writer,
    verb: write.verb,
    onStatus: write.subresource === 'status',
    outcome,
    sight,
    stored: outcome === 'changed' || (outcome === 'unknown' && sight !== undefined && !followsNoOp),
    conflict: write.rejection?.code === 409,
    mutated: write.mutations !== undefined,
    bytes: write.bytes,
    aftermath: undefined,
  };
}

/** A party stands for all of a controller's pods unless it names one. */
export function isWriteOf(party: Writer, writer: Writer): boolean {
  return party.key === writer.key && (party.pod === undefined || party.pod === writer.pod);
}

export const withoutPod = byObject((writer: Writer): Writer => toWriter(writer, writer.mode, writer.key));

const lanesOf = byObject(({ key }: Writer) => ({ object: `${key}\nfalse`, status: `${key}\ntrue` }));

/** A key for a controller's writes to the object, or else to its status. */
export function laneOf({ writer, onStatus }: Step): string {
  return onStatus ? lanesOf(writer).status : lanesOf(writer).object;
}

/**
 * The party behind each step. A controller's pods count as separate parties only where they take turns, since one
 * pod following another is just a restart.
 */
export function partiesOf(steps: readonly Step[]): Writer[] {
  const controllers = new Map<string, { party: Writer; pods: Map<string | undefined, Writer>; returns: number }>();
  for (const { writer } of steps) {
    const controller = controllers.get(writer.key);
    if (!controller) {
      controllers.set(writer.key, { party: writer, pods: new Map().set(writer.pod, writer), returns: 0 });
    } else if (writer !== controller.party) {
      if (writer.pod !== controller.party.pod && controller.pods.has(writer.pod)) controller.returns++;
      controller.pods.set(writer.pod, writer);
      controller.party = writer;
    }
  }
  for (const controller of controllers.values()) controller.party = withoutPod(controller.party);
  return steps.map(({ writer }) => {
    const controller = controllers.get(writer.key);
    return (controller && controller.returns >= 2 ? controller.pods.get(writer.pod) : controller?.party) ?? writer;
  });
}
