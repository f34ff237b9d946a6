import type { Write } from '../audit/write.js';
import { compareVersions, objectKey } from '../kubernetes/identity.js';
import { MINUTE, SECOND } from '../time.js';

// How far the clocks of two API servers may disagree.
const CLOCK_SKEW = 2 * SECOND;
// The API server gives up on a request after a minute.
const LONGEST_REQUEST = MINUTE;

/** `key` is the `objectKey` of the written object. */
type Release = (write: Write, key: string) => void;

interface Slot {
  write: Write;
  key: string;
  releaseAt: number;
}

export interface SavedSequence {
  slots: Slot[];
  latest: Write[];
}

function isSameWrite(a: Write, b: Write): boolean {
  return (
    objectKey(a.object) === objectKey(b.object) &&
    a.verb === b.verb &&
    a.subresource === b.subresource &&
    a.rejection?.code === b.rejection?.code &&
    (a.version === undefined || b.version === undefined || a.version === b.version)
  );
}

function isOrderable(write: Write): write is Write & { version: string } {
  return write.version !== undefined && !write.dryRun && write.verb !== 'delete';
}

/**
 * Takes one cluster's writes in `compareWrites` order, drops repeats, and holds the rest just long enough to put
 * each object's concurrent writes in the order that etcd stored them.
 */
export class Sequencer {
  readonly #release: Release;
  #slots: Slot[] = [];
  #head = 0;
  readonly #slotsByObject = new Map<string, Slot[]>();
  /** The writes with the latest time and audit ID. A client may choose its audit ID, so there can be several. */
  #latest: Write[] = [];

  constructor(release: Release, saved?: SavedSequence) {
    this.#release = release;
    this.#latest = saved?.latest ?? [];
    for (const slot of saved?.slots ?? []) this.#hold(slot);
  }

  /** False for a repeat. */
  push(write: Write): boolean {
    const last = this.#latest[0];
    if (last?.time !== write.time || last.auditID !== write.auditID) this.#latest = [write];
    else if (this.#latest.some((earlier) => isSameWrite(earlier, write))) return false;
    else this.#latest.push(write);
    this.advance(write.time);
    this.#hold({
      write,
      key: objectKey(write.object),
      releaseAt: Math.min(write.completedAt, write.time + LONGEST_REQUEST) + CLOCK_SKEW,
    });
    return true;
  }

  advance(time: number): void {
    for (let slot = this.#slots[this.#head]; slot && slot.releaseAt < time; slot = this.#slots[this.#head]) {
      this.#head++;
      if (isOrderable(slot.write)) {
        const { key } = slot;
        const siblings = this.#slotsByObject.get(key);
        siblings?.shift();
        if (siblings?.length === 0) this.#slotsByObject.delete(key);
      }
      this.#release(slot.write, slot.key);
    }
    if (this.#head * 2 > this.#slots.length) {
      this.#slots = this.#slots.slice(this.#head);
      this.#head = 0;
    }
  }

  flush(): void {
    this.advance(Number.POSITIVE_INFINITY);
  }

  save(): SavedSequence {
    return { slots: this.#slots.slice(this.#head), latest: this.#latest };
  }

  #hold(slot: Slot): void {
    this.#slots.push(slot);
    const { write, key } = slot;
    if (!isOrderable(write)) return;
    const siblings = this.#slotsByObject.get(key) ?? [];
    this.#slotsByObject.set(key, siblings);
    let place = slot;
    for (let i = siblings.length - 1; i >= 0; i--) {
      const earlier = siblings[i] as Slot;
      if (earlier.write.uid !== write.uid || compareVersions(earlier.write.version ?? '', write.version) <= 0) break;
      place.write = earlier.write;
      earlier.write = write;
      place = earlier;
    }
    siblings.push(slot);
  }
}
