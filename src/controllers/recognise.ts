// Who a writer is. Every write asks, so each answer is remembered.
import { byText } from '../base/memo.js';
import { type Actor, builtInController, isServiceAccount, programOf } from '../kubernetes/actor.js';
import { PROFILES } from './index.js';
import type { ControllerProfile, Trait } from './profile.js';

export const profileOf = byText((manager) => PROFILES.find(({ managers }) => managers?.test(manager)));

export const profileById = byText((id) => PROFILES.find((profile) => profile.id === id));

/** The profile of the actor's owner, or else of its manager. */
export function profileOfActor({ owner, manager }: Actor): ControllerProfile | undefined {
  return (owner && profileById(owner.tool)) ?? profileOf(manager);
}

const traitsOf = byText((manager): string[] =>
  PROFILES.flatMap(({ managers, traits = {} }) =>
    Object.entries(traits).flatMap(([trait, bearers]) =>
      (bearers === true ? managers : bearers)?.test(manager) ? trait : [],
    ),
  ),
);

export function hasTrait(manager: string, trait: Trait): boolean {
  return traitsOf(manager).includes(trait);
}

const isCommandLineAgent = byText((userAgent) => {
  const program = programOf(userAgent)
    .toLowerCase()
    .replace(/\.exe$/, '');
  return PROFILES.some(({ commandLine }) => commandLine?.test(program));
});

/** A person or a pipeline at a command line or console, as opposed to a program that reconciles. */
export function isCommandLine({ userAgent }: Actor): boolean {
  return isCommandLineAgent(userAgent);
}

export function isPerson(actor: Actor): boolean {
  return isCommandLine(actor) && !isServiceAccount(actor);
}

export function isAutoscaler(actor: Actor): boolean {
  return hasTrait(builtInController(actor) ?? actor.manager, 'autoscales');
}
