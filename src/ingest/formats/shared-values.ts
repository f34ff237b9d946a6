import { type Json, type JsonObject, parseJson, setChild } from '../../kubernetes/json.js';
import { Build, NO_SLOT, SLOTS } from '../../wasm/protocol.js';

const STEP_BYTES = Int32Array.BYTES_PER_ELEMENT;

/**
 * Follows a plan to what `JSON.parse` would give, but a part that an earlier line had too is not built again: both hold
 * the same object. Most of an event is such parts. They cost nothing to parse or to compare, and must never be changed.
 */
export class SharedValues {
  /** How often a value proved to be no valid JSON, for a number or an escape in it. What it was part of is void. */
  faults = 0;
  readonly #bySlot = new Array<Json | undefined>(SLOTS).fill(undefined);
  #planBytes: Buffer = Buffer.alloc(0);
  #plan: Int32Array = new Int32Array();
  #next = 0;

  follow(plan: Int32Array): void {
    this.#plan = plan;
    this.#planBytes = Buffer.from(plan.buffer, plan.byteOffset, plan.byteLength);
    this.#next = 0;
  }

  /** Lets go of the values, once the planner's cache is empty. */
  clear(): void {
    this.#bySlot.fill(undefined);
  }

  step(): number {
    return this.#plan[this.#next++] as number;
  }

  text(encoding: 'latin1' | 'utf8' = 'latin1'): string {
    const length = this.step();
    const start = this.#next * STEP_BYTES;
    this.#next += Math.ceil(length / STEP_BYTES);
    return length === 0 ? '' : this.#planBytes.toString(encoding, start, start + length);
  }

  value(): Json | undefined {
    const step = this.step();
    if (step >= 0) return this.#checked(this.#bySlot[step]);
    return step === Build.Nothing ? undefined : this.#build(step);
  }

  #checked(value: Json | undefined): Json | undefined {
    if (value === undefined) this.faults++;
    return value;
  }

  #build(kind: Build): Json | undefined {
    const slot = this.step();
    const { faults } = this;
    const value = kind === Build.Map ? this.#map() : kind === Build.List ? this.#list() : this.#leaf(kind);
    if (slot !== NO_SLOT) this.#bySlot[slot] = this.faults === faults ? value : undefined;
    return value;
  }

  #map(): JsonObject {
    const map: JsonObject = {};
    for (let left = this.step(); left > 0; left--) setChild(map, this.value() as string, this.value());
    return map;
  }

  #list(): Json[] {
    const list: Json[] = [];
    for (let left = this.step(); left > 0; left--) list.push(this.value() as Json);
    return list;
  }

  #leaf(kind: Build): Json | undefined {
    return kind === Build.Text ? this.text() : this.#checked(parseJson(this.text('utf8')));
  }
}
