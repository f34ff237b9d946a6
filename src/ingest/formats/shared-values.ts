import { type Json, type JsonObject, setChild } from '../../kubernetes/json.js';
import { Build, NO_SLOT, SLOTS } from '../../wasm/protocol.js';
import type { LineKernel } from './line-kernel.js';

/**
 * Parses as `JSON.parse` does, but a part that an earlier line had too is not built again: both hold the same object.
 * Most of an event is such parts. They cost nothing to parse or to compare, and must never be changed.
 */
export class SharedValues {
  readonly #plan: Int32Array;
  readonly #bySlot = new Array<Json | undefined>(SLOTS).fill(undefined);
  #next = 0;

  constructor(private readonly kernel: LineKernel) {
    this.#plan = kernel.plan;
  }

  /** The value of the line that the kernel has just outlined. Undefined if that is no valid JSON. */
  event(): Json | undefined {
    return this.#follow(this.kernel.call.planEvent(), false);
  }

  /** The same, with no members but `requestObject` and `responseObject`. Nothing else is checked. */
  bodies(): JsonObject | undefined {
    return this.#follow(this.kernel.call.planBodies(), true) as JsonObject | undefined;
  }

  /** Lets go of the values, once the kernel's cache is empty. */
  clear(): void {
    this.#bySlot.fill(undefined);
  }

  #follow(hasPlan: number, isOfBodies: boolean): Json | undefined {
    this.#next = 0;
    try {
      if (hasPlan) return isOfBodies ? { requestObject: this.#body(), responseObject: this.#body() } : this.#build();
    } catch {
      // A number or an escape was invalid.
    }
    this.kernel.call.clearCache();
    return undefined;
  }

  #body(): Json | undefined {
    if (this.#plan[this.#next] !== Build.Nothing) return this.#build();
    this.#next++;
    return undefined;
  }

  #step(): number {
    return this.#plan[this.#next++] as number;
  }

  #build(): Json {
    const step = this.#step();
    return step >= 0 ? (this.#bySlot[step] as Json) : this.#buildNew(step);
  }

  #buildNew(kind: Build): Json {
    const slot = this.#step();
    const value = kind === Build.Map ? this.#map() : kind === Build.List ? this.#list() : this.#leaf(kind);
    if (slot !== NO_SLOT) this.#bySlot[slot] = value;
    return value;
  }

  #map(): JsonObject {
    const map: JsonObject = {};
    for (let left = this.#step(); left > 0; left--) setChild(map, this.#build() as string, this.#build());
    return map;
  }

  #list(): Json[] {
    const list: Json[] = [];
    for (let left = this.#step(); left > 0; left--) list.push(this.#build());
    return list;
  }

  #leaf(kind: Build): Json {
    const start = this.#step();
    const end = this.#step();
    return kind === Build.Text
      ? this.kernel.ascii(start + 1, end - 1)
      : (JSON.parse(this.kernel.input.toString('utf8', start, end)) as Json);
  }
}
