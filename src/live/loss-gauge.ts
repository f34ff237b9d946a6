import { SECOND } from '../base/time.js';

const SHORTEST_PERIOD = 5 * SECOND;
const FEWEST_WRITES = 5;

/** Tells whether most of a source's recent writes were lost. A slow source is given longer to show it. */
export class LossGauge {
  #since = 0;

  constructor(
    private used: number,
    private lost: number,
    public isDropping = false,
  ) {}

  /** Takes the totals so far. */
  update(used: number, lost: number, now: number): void {
    // What was taken for a loss while nothing else came may turn out to be none.
    if (lost < this.lost) [this.lost, this.isDropping] = [lost, false];
    const [newlyUsed, newlyLost] = [used - this.used, lost - this.lost];
    const isEnough = newlyUsed + newlyLost >= FEWEST_WRITES || (used === 0 && newlyLost > 0);
    if (!isEnough || now - this.#since < SHORTEST_PERIOD) return;
    this.isDropping = newlyLost > newlyUsed;
    [this.used, this.lost, this.#since] = [used, lost, now];
  }
}
