import { MINUTE } from '../base/time.js';
import { isControlPlane } from '../kubernetes/actor.js';
import { type ObjectId, resourceName } from '../kubernetes/identity.js';
import type { EffectTally } from '../model/effects.js';
import type { Incident, IncidentUpdates } from '../model/incident.js';
import { isState } from '../model/lifetime.js';
import type { Parent, Write } from '../model/write.js';
import { addEffects, effectOnDependant, noEffects } from './effects.js';
import {
  continues,
  type Episode,
  extendEpisode,
  isOpen,
  isOver,
  isParty,
  movesSpec,
  noteEffect,
  noteWrite,
  openEpisode,
} from './episode.js';
import type { Ending, Finding } from './finding.js';
import { explains, type Placed } from './folding.js';
import { forget, type ObjectTable, spentUntil, type TrackedObject } from './objects.js';
import { none } from './series.js';
import type { Step } from './step.js';

const EPISODES_PER_OBJECT = 16;
const AFTERMATH = 10 * MINUTE;

/** Diagnoses an episode, which is the job of a later layer. */
export type Describe = (object: ObjectId, episode: Episode, status: Incident['status']) => Incident;

/** Keeps the episodes: opens, extends, folds and closes them, and says what is new. */
export class Casebook {
  /** What has happened to episodes that are no longer on their objects. */
  news: IncidentUpdates = { incidents: [], withdrawn: [] };

  constructor(
    private readonly table: ObjectTable,
    private readonly describe: Describe,
  ) {}

  /** Takes what a detector made of a write to `object`. */
  file(object: TrackedObject, detector: string, result: Finding | Finding[] | Ending, now: number): void {
    if (typeof result === 'string') this.#end(object, detector, result, now);
    else if (!Array.isArray(result)) this.#record(result.on ?? object, detector, result, now);
    else for (const finding of result) this.#record(finding.on ?? object, detector, finding, now);
  }

  #record(object: TrackedObject, detector: string, finding: Finding, now: number): void {
    this.table.touch(object);
    const episode = object.episodes.find((candidate) => continues(candidate, detector, finding));
    if (!episode) {
      if (object.episodes.length < EPISODES_PER_OBJECT)
        this.#open({ object, episode: openEpisode(object, detector, finding) }, now);
    } else if (episode.foldedInto && !this.#causeOf(episode, now)) {
      // It has outlived its supposed cause, and must now show itself as a problem of its own.
      this.#remove(object, episode);
      forget(object, detector);
    } else {
      extendEpisode(episode, object, finding);
    }
  }

  #end(object: TrackedObject, detector: string, ending: Ending, now: number): void {
    for (const episode of object.episodes.filter((candidate) => candidate.detector === detector)) {
      if (ending === 'mistaken') {
        this.#withdraw(episode);
        this.#remove(object, episode);
      } else {
        episode.gone = true;
        this.#close(object, episode, now);
      }
    }
  }

  /** Ends what was wrong with the objects of a collection that is gone. */
  endStatesIn(collection: ObjectId, now: number): void {
    for (const object of this.table.troubled(collection)) {
      if (resourceName(object.id) !== resourceName(collection)) continue;
      for (const { detector } of object.episodes.filter(isState)) this.#end(object, detector, 'gone', now);
    }
  }

  /** Closes the episodes that are over, or with `all` every one. */
  closeEpisodes(object: TrackedObject, now: number, all = false): void {
    for (const episode of object.episodes) {
      if (all || isOver(episode, now)) this.#close(object, episode, now);
    }
  }

  /** Counts a write toward the episode that it belongs to or results from, if there is one. */
  attribute(
    object: TrackedObject | undefined,
    write: Write,
    step: Step,
    knownParents: readonly Parent[] = none(),
  ): void {
    const isTroubled = object !== undefined && object.episodes.length > 0;
    if (isTroubled && noteOnObject(object, step)) return;
    const parents = write.parents ?? knownParents;
    if (parents.length === 0 && !isTroubled) return;
    const effect = effectOnDependant(write, step);
    if (isTroubled && this.#noteOnCause(object, object, step, effect)) return;
    const ancestors = this.table.ancestors(parents, step.time);
    for (const ancestor of ancestors) if (this.#noteOnCause(ancestor, object, step, effect)) return;
    for (const ancestor of ancestors) this.#noteAftermath(ancestor, step, effect);
  }

  /** Whether an episode of `holder`, or the one that it is folded into, accounts for this write to `written`. */
  #noteOnCause(holder: TrackedObject, written: TrackedObject | undefined, step: Step, effect: EffectTally): boolean {
    for (const episode of holder.episodes) {
      const cause = episode.foldedInto ? this.#causeOf(episode, step.time) : { object: holder, episode };
      if (!cause || cause.object === written) continue;
      // A storm's creates are its own writes, which its detector hands in.
      if (cause.episode.kind === 'create-storm' && step.verb === 'create' && isParty(cause.episode, step.writer))
        return true;
      const isCaused = episode.foldedInto || movesSpec(episode) || isParty(episode, step.writer) || effect.events;
      if (!isCaused || !noteEffect(cause.episode, effect, step.time)) continue;
      this.table.touch(cause.object);
      return true;
    }
    return false;
  }

  #noteAftermath(ancestor: TrackedObject, step: Step, effect: EffectTally): void {
    const trigger = ancestor.recent.findLast((earlier) => earlier.stored && !earlier.onStatus);
    if (!trigger || step.time - trigger.time > AFTERMATH) return;
    if (isControlPlane(trigger.writer) && trigger.writer.mode !== 'scale' && trigger.verb !== 'delete') return;
    trigger.aftermath = addEffects(trigger.aftermath ?? noEffects(), effect);
    this.table.touch(ancestor);
  }

  takeUpdates(clockOf: (cluster: string) => number): IncidentUpdates {
    for (const object of this.table.troubled()) {
      for (const episode of object.episodes) this.#report(object, episode, clockOf(object.id.cluster));
    }
    const updates = this.news;
    this.news = { incidents: [], withdrawn: [] };
    return updates;
  }

  #open(opened: Placed, now: number): void {
    const neighbours = this.table
      .troubled(opened.object.id)
      .flatMap((object) => object.episodes.map((episode) => ({ object, episode })))
      .filter(({ episode }) => !episode.foldedInto && isOpen(episode, now));
    opened.object.episodes = [...opened.object.episodes, opened.episode];
    this.table.index(opened.object);
    const [cause] = neighbours
      .filter((other) => explains(other, opened, this.table, now))
      .sort((a, b) => a.episode.firstSeen - b.episode.firstSeen || (a.episode.id < b.episode.id ? -1 : 1));
    if (cause) {
      this.#fold(opened, cause);
      return;
    }
    for (const other of neighbours) {
      if (explains(opened, other, this.table, now)) this.#fold(other, opened);
    }
  }

  #fold(effect: Placed, cause: Placed): void {
    effect.episode.foldedInto = { object: cause.object.key, id: cause.episode.id };
    this.#withdraw(effect.episode);
    this.table.touch(effect.object);
  }

  /** The open episode that a folded one is an effect of, directly or through others. */
  #causeOf({ foldedInto }: Episode, now: number): Placed | undefined {
    const object = foldedInto && this.table.find(foldedInto.object);
    const episode = object?.episodes.find(({ id }) => id === foldedInto?.id);
    if (!object || !episode || !isOpen(episode, now)) return undefined;
    return episode.foldedInto ? this.#causeOf(episode, now) : { object, episode };
  }

  #withdraw(episode: Episode): void {
    if (episode.reported) this.news.withdrawn.push(episode.id);
    episode.reported = undefined;
  }

  #report(object: TrackedObject, episode: Episode, now: number): void {
    const status = isOpen(episode, now) ? 'open' : 'resolved';
    if (episode.foldedInto || (!episode.changed && episode.reported === status)) return;
    this.news.incidents.push(this.describe(object.id, episode, status));
    episode.reported = status;
    episode.changed = false;
    this.table.touch(object);
  }

  #close(object: TrackedObject, episode: Episode, now: number): void {
    this.#report(object, episode, now);
    this.#remove(object, episode);
  }

  #remove(object: TrackedObject, episode: Episode): void {
    object.episodes = object.episodes.filter((other) => other !== episode);
    const until = Math.max(spentUntil(object, episode.detector), episode.lastSeen);
    object.spentUntil = { ...object.spentUntil, [episode.detector]: until };
    this.table.index(object);
    this.table.touch(object);
  }
}

/** Whether one of the object's own episodes accounts for this write to it. */
function noteOnObject({ episodes }: TrackedObject, step: Step): boolean {
  let counted = false;
  for (const episode of episodes) {
    if (!episode.foldedInto && (!counted || isParty(episode, step.writer)))
      counted = noteWrite(episode, step) || counted;
  }
  return counted;
}
