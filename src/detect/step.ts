import type { Verb, Write } from '../audit/write.js';
import type { Party } from '../diagnose/situation.js';
import type { Outcome } from '../incident/incident.js';
import { controllerKey } from '../kubernetes/actor.js';
import type { EffectTally } from './effects.js';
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

/** `earlier` are the object's recent steps, whose writers are shared to keep its history small. */
export function toStep(write: Write, observation: Observation, earlier: readonly Step[]): Step {
  const { actor, mode } = write;
  const key = controllerKey(actor);
  const known = earlier.findLast(
    ({ writer }) =>
      writer.key === key && writer.pod === actor.pod && writer.mode === mode && writer.userAgent === actor.userAgent,
  );
  const { outcome, sight, followsNoOp } = observation;
  return {
    auditID: write.auditID,
    // Repairing the order of concurrent writes can put a later request first.
    time: Math.max(write.time, earlier.at(-1)?.time ?? 0),
    writer: known?.writer ?? { ...actor, mode, key },
    verb: write.verb,
    onStatus: write.subresource === 'status',
    outcome,
    sight,
    stored: outcome === 'changed' || (outcome === 'unknown' && sight !== undefined && !followsNoOp),
    conflict: write.rejection?.code === 409,
    mutated: write.mutations !== undefined,
    bytes: write.bytes,
  };
}

/** A party stands for all of a controller's pods unless it names one. */
export function isWriteOf(party: Writer, writer: Writer): boolean {
  return party.key === writer.key && (party.pod === undefined || party.pod === writer.pod);
}

export function withoutPod({ pod: _, ...writer }: Writer): Writer {
  return writer;
}

/**
 * The party behind each step. A controller's pods count as separate parties only where they take turns, since one
 * pod following another is just a restart.
 */
export function partiesOf(steps: readonly Step[]): Writer[] {
  const controllers = new Map<
    string,
    { party: Writer; pods: Map<string | undefined, Writer>; pod?: string; returns: number }
  >();
  for (const { writer } of steps) {
    const controller = controllers.get(writer.key) ?? { party: writer, pods: new Map(), pod: writer.pod, returns: 0 };
    controllers.set(writer.key, controller);
    if (writer.pod !== controller.pod && controller.pods.has(writer.pod)) controller.returns++;
    controller.pod = writer.pod;
    controller.pods.set(writer.pod, writer);
    controller.party = writer;
  }
  for (const controller of controllers.values()) controller.party = withoutPod(controller.party);
  return steps.map(({ writer }) => {
    const controller = controllers.get(writer.key);
    return (controller && controller.returns >= 2 ? controller.pods.get(writer.pod) : controller?.party) ?? writer;
  });
}
