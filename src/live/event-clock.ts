import { DAY, MINUTE, SECOND } from '../base/time.js';

const NEVER = Number.NEGATIVE_INFINITY;

/** The time that a stream of writes has reached. It takes three in a row to move it, so no stray timestamp can. */
export class Progress {
  #previous = NEVER;
  #beforeThat = NEVER;

  constructor(public time = NEVER) {}

  observe(time: number): void {
    this.time = Math.max(this.time, Math.min(time, this.#previous, this.#beforeThat));
    this.#beforeThat = this.#previous;
    this.#previous = time;
  }
}

export interface SavedClock {
  reached: number | null;
  newest: number | null;
}

/** Longer than any lateness that can be configured. */
const HISTORY = 65 * MINUTE;
/** A last write that is in the future, and this far beyond all others, is not believed. */
const LARGEST_LEAP = 30 * MINUTE;

/** Relates one cluster's event time to the wall clock, without assuming that the two are close. */
export class EventClock {
  readonly #progress: Progress;
  /** The time of the newest write that can be believed. */
  newest: number;
  #lastArrival: number;
  /** What `#progress` was at earlier moments, oldest first. */
  readonly #history: { at: number; time: number }[] = [];

  constructor(now: number, saved?: SavedClock) {
    this.#progress = new Progress(saved?.reached ?? NEVER);
    this.newest = saved?.newest ?? NEVER;
    this.#lastArrival = now;
  }

  get reached(): number {
    return this.#progress.time;
  }

  /** Such a write would wait in the buffer for ever. */
  isFarFuture(time: number, now: number): boolean {
    return this.reached > NEVER && time > Math.max(now, this.reached) + DAY;
  }

  observe(time: number, now: number): void {
    this.#progress.observe(time);
    this.#lastArrival = now;
    if (time <= Math.max(now, this.reached + LARGEST_LEAP)) this.newest = Math.max(this.newest, time);
  }

  tick(now: number): void {
    const last = this.#history.at(-1);
    if (!last || (last.time < this.reached && now - last.at >= SECOND / 2)) {
      this.#history.push({ at: now, time: this.reached });
    }
    while ((this.#history[1]?.at ?? now) < now - HISTORY) this.#history.shift();
  }

  reachedAt(moment: number): number {
    if (moment < (this.#history[0]?.at ?? moment)) return NEVER;
    return this.#history.findLast(({ at }) => at <= moment)?.time ?? NEVER;
  }

  isQuietSince(moment: number): boolean {
    return this.#lastArrival <= moment;
  }

  save(): SavedClock {
    // JSON turns "never" into null.
    return { reached: this.reached, newest: this.newest };
  }
}
