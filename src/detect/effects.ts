import { programOf } from '../kubernetes/actor.js';
import type { EffectTally } from '../model/effects.js';
import type { Write } from '../model/write.js';
import type { Step } from './step.js';

/** Every counter is set, so that all tallies have one shape. */
export function noEffects(): Required<EffectTally> {
  return {
    conflicts: 0,
    statusWrites: 0,
    podsCreated: 0,
    podsDeleted: 0,
    dependentWrites: 0,
    events: 0,
    storedWrites: 0,
    logBytes: 0,
  };
}

export function addEffects(total: EffectTally, more: EffectTally): EffectTally {
  total.conflicts = (total.conflicts ?? 0) + (more.conflicts ?? 0);
  total.statusWrites = (total.statusWrites ?? 0) + (more.statusWrites ?? 0);
  total.podsCreated = (total.podsCreated ?? 0) + (more.podsCreated ?? 0);
  total.podsDeleted = (total.podsDeleted ?? 0) + (more.podsDeleted ?? 0);
  total.dependentWrites = (total.dependentWrites ?? 0) + (more.dependentWrites ?? 0);
  total.events = (total.events ?? 0) + (more.events ?? 0);
  total.storedWrites = (total.storedWrites ?? 0) + (more.storedWrites ?? 0);
  total.logBytes = (total.logBytes ?? 0) + (more.logBytes ?? 0);
  return total;
}

function loadOf(step: Step): EffectTally {
  const effect = noEffects();
  effect.storedWrites = Number(step.stored);
  effect.logBytes = step.bytes;
  return effect;
}

/** What a write to the contested object by a bystander adds, if the fight can have caused it. */
export function effectOnObject(step: Step): EffectTally | undefined {
  if (!step.conflict && !step.onStatus) return undefined;
  const effect = loadOf(step);
  if (step.conflict) effect.conflicts = 1;
  else effect.statusWrites = 1;
  return effect;
}

export function effectOnDependant({ object, subresource, actor }: Write, step: Step): EffectTally {
  const effect = loadOf(step);
  if (object.resource === 'events') effect.events = 1;
  else effect.dependentWrites = 1;
  if (object.resource === 'pods' && subresource === '' && step.outcome === 'changed') {
    effect.podsCreated = Number(step.verb === 'create');
    // The kubelet's delete only finishes one that somebody else began.
    effect.podsDeleted = Number(step.verb === 'delete' && programOf(actor.userAgent) !== 'kubelet');
  }
  return effect;
}
