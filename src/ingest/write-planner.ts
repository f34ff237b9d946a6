import { INPUT_BYTES, Recipe } from '../wasm/protocol.js';
import { LineKernel } from './formats/line-kernel.js';

const [LEFT_BRACE, RIGHT_BRACE] = [0x7b, 0x7d];

/**
 * Tells one `WriteReader`, which may be on another thread, how to make writes without parsing what earlier ones had.
 * That reader must follow every plan, in order.
 */
export class WritePlanner {
  readonly #kernel = LineKernel.open();
  /** Put events here, each with a byte to spare after it. Before the last of a plan, `BATCH_BYTES` may be used. */
  readonly input = this.#kernel?.input ?? Buffer.alloc(INPUT_BYTES);
  #writes = 0;

  /** False if the bytes are not those of an event of that time. Writes of one `shard` have one cluster. */
  add(start: number, length: number, time: number, shard: number): boolean {
    this.#writes++;
    const isWhole = this.input[start] === LEFT_BRACE && this.input[start + length - 1] === RIGHT_BRACE;
    return isWhole && this.#kernel?.call.planWrite(start, length, time, shard) !== 0;
  }

  /** The steps for the writes that were added since the last plan. */
  takePlan(): Int32Array {
    const steps =
      this.#kernel?.plan.slice(0, this.#kernel.call.endPlan()) ?? new Int32Array(this.#writes).fill(Recipe.Parse);
    this.#writes = 0;
    return steps;
  }
}
