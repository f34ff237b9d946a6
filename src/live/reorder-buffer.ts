import { entryOf } from '../base/memo.js';
import type { Write } from '../model/write.js';
import { ClusterQueue, type HeldWrite } from './cluster-queue.js';
import { type LaneState, SourceLanes } from './lanes.js';

/** Takes each cluster's writes in order. */
export interface OrderedSink {
  push(write: Write): void;
  /** No write of the cluster up to `time` will follow. `quiet`: nor has anything newer arrived for a while. */
  advance(cluster: string, time: number, quiet: boolean): void;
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
      this.#hold(this.#queueOf(held.write.object.cluster, now), held);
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
    lane.observe(cluster, arrived.time);

    const write = arrived.time > queue.releasedUntil ? arrived : queue.retime(arrived);
    if (!write) return 'late';
    queue.clock.observe(write.time, now);
    const key = String(this.#nextKey++);
    this.#hold(queue, { key, write });
    this.#changedWrites.set(key, write);
    const crossedHalf = this.bytes > this.maxBytes / 2 && this.bytes - write.bytes <= this.maxBytes / 2;
    if (crossedHalf) this.release(now);
    while (this.bytes > this.maxBytes) this.#releaseOldest();
    return write === arrived ? 'held' : 'retimed';
  }

  /** Passes on every write that no lane can still precede, and decides which lanes to pause. */
  release(now: number): void {
    for (const queue of this.#clusters.values()) {
      queue.clock.tick(now);
      const lanes = this.#lanesOf(queue);
      const until = Math.min(queue.clock.newest, ...lanes.map((lane) => lane.watermark(queue.name, queue.clock)));
      const quiet = lanes.every((lane) => lane.hasOutwaited(queue.clock));
      this.#releaseUntil(queue, until, quiet);
    }
    this.#pauseLeaders(now);
  }

  /** For when the input has ended. */
  releaseAll(): void {
    for (const queue of this.#clusters.values()) this.#releaseUntil(queue, queue.clock.newest, true);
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

  #hold(queue: ClusterQueue, held: HeldWrite): void {
    queue.hold(held);
    this.bytes += held.write.bytes;
    this.size++;
  }

  #releaseUntil(queue: ClusterQueue, until: number, quiet: boolean): void {
    if (until > queue.releasedUntil) {
      this.#changedClusters.add(queue);
      queue.release(until, ({ key, write }) => {
        if (!this.#changedWrites.delete(key)) this.#changedWrites.set(key, null);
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
