import { entryOf } from '../base/memo.js';
import type { Write } from '../model/write.js';
import { ClusterQueue, type HeldWrite } from './cluster-queue.js';
import { type LaneState, SourceLanes } from './lanes.js';
import type { DoubtedWrite } from './leaps.js';

/** Takes each cluster's writes in order. */
export interface OrderedSink {
  push(write: Write): void;
  /** No write of the cluster up to `time` will follow. `quiet`: nor has anything newer arrived for a while. */
  advance(cluster: string, time: number, quiet: boolean): void;
  /** A wrong clock had moved the cluster's time. Its writes go on after `time`. */
  rewind(cluster: string, time: number): void;
}

/** What became of a write. Only `held` and `retimed` ones will reach the sink. */
export type Admission = 'held' | 'retimed' | 'late' | 'future-timestamp' | 'too-many-clusters';

const MAX_CLUSTERS = 1000;
const CLUSTER_KEY = 'cluster/';

/**
 * Merges lanes into one ordered stream for each cluster, in bounded memory. At half of `maxBytes` it pauses the lanes
 * that are ahead; at `maxBytes` it stops waiting for the slow ones. It reads no clock: callers pass `now`.
 */
export class ReorderBuffer {
  readonly #sources: SourceLanes[] = [];
  readonly #clusters = new Map<string, ClusterQueue>();
  /** Since the last checkpoint. Null removes a saved write; one that comes and goes in between is never stored. */
  readonly #changedWrites = new Map<string, Write | null>();
  readonly #changedClusters = new Set<ClusterQueue>();
  #nextKey = 0;
  /** How many writes are held, and their size in the log. */
  size = 0;
  bytes = 0;

  constructor(
    private readonly sink: OrderedSink,
    private readonly maxBytes: number,
    now: number,
    saved: Iterable<[string, string]> = [],
  ) {
    const writes: HeldWrite[] = [];
    for (const [key, text] of saved) {
      const name = key.slice(CLUSTER_KEY.length);
      if (key.startsWith(CLUSTER_KEY)) this.#clusters.set(name, new ClusterQueue(name, now, JSON.parse(text)));
      else writes.push({ key, write: JSON.parse(text) });
    }
    for (const held of writes) {
      const queue = this.#queueOf(held.write.object.cluster, now);
      const isInFuture = queue.clock.isInFuture(held.write.time, now);
      if (held.write.time > queue.clock.newest) queue.leaps.add({ ...held, arrivedAt: now, isInFuture });
      else this.#hold(queue, held);
      this.#nextKey = Math.max(this.#nextKey, Number(held.key) + 1);
    }
  }

  /** For each cluster, the event time up to which writes have been released. */
  watermarks(): [string, number][] {
    return [...this.#clusters.values()].map(({ name, releasedUntil }) => [name, releasedUntil]);
  }

  addSource(family: string, lateness: number): SourceLanes {
    const source = new SourceLanes(family, lateness);
    this.#sources.push(source);
    return source;
  }

  add(lane: LaneState, arrived: Write, now: number): Admission {
    const { cluster } = arrived.object;
    if (!this.#clusters.has(cluster) && this.#clusters.size >= MAX_CLUSTERS) return 'too-many-clusters';
    const queue = this.#queueOf(cluster, now);
    if (queue.clock.isFarFuture(arrived.time, now)) return 'future-timestamp';
    this.#changedClusters.add(queue);
    queue.families.add(lane.source.family);
    const { lateness } = lane.source;
    if (queue.isAheadOf(arrived.time, lateness, now)) this.#rewind(queue, lane, arrived.time, now);

    const write = arrived.time > queue.releasedUntil ? arrived : queue.retime(arrived);
    if (!write) {
      lane.observe(cluster, arrived.time);
      return 'late';
    }
    const held = { key: String(this.#nextKey++), write };
    this.#changedWrites.set(held.key, write);
    const bytesBefore = this.bytes;
    const isInFuture = queue.clock.isInFuture(write.time, now);
    if (!isInFuture) this.#discard(queue.leaps.takeRefuted(lane, write.time), lane);
    // A lane that begins further on than the others has not leapt.
    if (queue.clock.isLeap(write.time, lateness, now) && (isInFuture || lane.hasSeen(cluster))) {
      queue.leaps.add({ ...held, lane, arrivedAt: now, isInFuture });
      this.#believe(queue, queue.leaps.takeProven(now));
    } else {
      this.#admit(queue, held, lane, now);
      this.#believe(queue, queue.leaps.takeReached(queue.clock.newest));
    }
    if (this.bytes > this.maxBytes / 2 && bytesBefore <= this.maxBytes / 2) this.release(now);
    while (this.bytes > this.maxBytes) this.#releaseOldest();
    return write === arrived ? 'held' : 'retimed';
  }

  /** Passes on every write that no lane can still precede, and decides which lanes to pause. */
  release(now: number): void {
    for (const queue of this.#clusters.values()) {
      const lanes = this.#lanesOf(queue);
      const doubtedAt = queue.leaps.lastArrival;
      if (doubtedAt !== undefined && lanes.every((lane) => lane.caughtUpAt - lane.source.lateness >= doubtedAt)) {
        this.#believe(queue, queue.leaps.takePossible(now));
      }
      queue.clock.tick(now);
      const until = Math.min(queue.clock.newest, ...lanes.map((lane) => lane.watermark(queue.name, queue.clock)));
      const quiet = lanes.every((lane) => lane.hasOutwaited(queue.clock));
      this.#releaseUntil(queue, until, quiet);
    }
    this.#pauseLeaders(now);
  }

  /** For when the input has ended. */
  releaseAll(now = Date.now()): void {
    for (const queue of this.#clusters.values()) {
      this.#believe(queue, queue.leaps.takePossible(now));
      this.#releaseUntil(queue, queue.clock.newest, true);
    }
  }

  /** The state that changed since the last call, by key; null removes a key. */
  takeCheckpoint(): [string, string | null][] {
    const changes: [string, string | null][] = [];
    for (const [key, write] of this.#changedWrites) changes.push([key, write && JSON.stringify(write)]);
    for (const queue of this.#changedClusters) changes.push([CLUSTER_KEY + queue.name, JSON.stringify(queue.save())]);
    this.#changedWrites.clear();
    this.#changedClusters.clear();
    return changes;
  }

  #queueOf(cluster: string, now: number): ClusterQueue {
    return entryOf(this.#clusters, cluster, () => new ClusterQueue(cluster, now));
  }

  #lanesOf({ families }: ClusterQueue): LaneState[] {
    return this.#sources.filter(({ family }) => families.has(family)).flatMap((source) => source.all());
  }

  #admit(queue: ClusterQueue, held: HeldWrite, lane: LaneState | undefined, now: number): void {
    lane?.observe(queue.name, held.write.time);
    queue.observe(held.write.time, now);
    this.#hold(queue, held);
  }

  #believe(queue: ClusterQueue, doubted: readonly DoubtedWrite[]): void {
    for (const { key, write, lane, arrivedAt } of doubted) {
      this.#changedClusters.add(queue);
      this.#admit(queue, { key, write }, lane, arrivedAt);
    }
  }

  /** Examined hours out of order, they would look like reversals. */
  #discard(strays: readonly (HeldWrite & { lane?: LaneState })[], witness: LaneState): void {
    for (const { key, lane = witness } of strays) {
      this.#forget(key);
      lane.source.onStrays(1);
    }
  }

  #rewind(queue: ClusterQueue, witness: LaneState, time: number, now: number): void {
    const until = Math.max(
      queue.lastGap && time > queue.lastGap[0] ? queue.lastGap[0] : 0,
      time - witness.source.lateness - 1,
    );
    this.bytes -= queue.bytes;
    this.size -= queue.size;
    this.#discard(queue.rewind(until, now), witness);
    for (const lane of this.#lanesOf(queue)) lane.forget(queue.name);
    this.sink.rewind(queue.name, until);
  }

  #forget(key: string): void {
    if (!this.#changedWrites.delete(key)) this.#changedWrites.set(key, null);
  }

  #hold(queue: ClusterQueue, held: HeldWrite): void {
    queue.hold(held);
    this.bytes += held.write.bytes;
    this.size++;
  }

  #releaseUntil(queue: ClusterQueue, until: number, quiet: boolean): void {
    if (until > queue.releasedUntil) {
      this.#changedClusters.add(queue);
      queue.release(until, ({ key, write }) => {
        this.#forget(key);
        this.bytes -= write.bytes;
        this.size--;
        this.sink.push(write);
      });
    }
    if (Number.isFinite(queue.releasedUntil)) this.sink.advance(queue.name, queue.releasedUntil, quiet);
  }

  #largest(): ClusterQueue {
    return [...this.#clusters.values()].reduce((a, b) => (b.bytes > a.bytes ? b : a));
  }

  #releaseOldest(): void {
    const queue = this.#largest();
    this.#releaseUntil(queue, queue.oldest ?? queue.releasedUntil, false);
  }

  #pauseLeaders(now: number): void {
    for (const source of this.#sources) for (const lane of source.all()) lane.paused = false;
    if (this.bytes <= this.maxBytes / 2) return;
    const queue = this.#largest();
    const lanes = this.#lanesOf(queue);
    // Waiting helps only a lane that has something unread. With none such, this is infinite and nothing pauses.
    const slowest = Math.min(...lanes.filter((lane) => lane.isBehind(now)).map((lane) => lane.reached(queue.name)));
    for (const lane of lanes) lane.paused = lane.reached(queue.name) > slowest;
  }
}
