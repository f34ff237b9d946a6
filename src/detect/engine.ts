import { isPartOfObject } from '../audit/to-write.js';
import type { Write } from '../audit/write.js';
import { builtInController } from '../kubernetes/actor.js';
import { type ObjectId, objectKey } from '../kubernetes/identity.js';
import { HOUR } from '../time.js';
import { Casebook, type IncidentUpdates } from './casebook.js';
import { decodeState, encodeState } from './checkpoint.js';
import type { Context } from './finding.js';
import { IgnoreList, type Screening } from './ignore.js';
import { DETECTORS } from './kinds/index.js';
import { isIdle, ObjectTable, type TrackedObject } from './objects.js';
import { type SavedSequence, Sequencer } from './sequencer.js';
import { pushBounded } from './series.js';
import type { DetectionSettings } from './settings.js';
import { type Step, toStep, Writers } from './step.js';
import { countWrite, type EngineStats, emptyTraffic, summarise, type Traffic } from './traffic.js';
import { emptyView, observe } from './view.js';

export type { EngineStats, IncidentUpdates };

const RECENT_STEPS = 48;
const UNNAMED = 'unnamed-objects';
const ENGINE_KEY = 'engine';
// Evicting a tenth at once keeps the search for the oldest rare.
const KEPT_AFTER_EVICTION = 0.9;

interface Cluster {
  sequencer: Sequencer;
  /** The time of its latest write: the only clock that detection has. */
  clock: number;
  sweptAt: number;
}

interface SavedEngine {
  traffic: Traffic;
  news: IncidentUpdates;
  clusters: Map<string, Omit<Cluster, 'sequencer'> & { sequence: SavedSequence }>;
}

/** Turns writes into incidents, for files and live sources alike. It does no I/O and reads no clock. */
export class Engine {
  readonly #settings: DetectionSettings;
  readonly #ignoreList: IgnoreList;
  readonly #clusters = new Map<string, Cluster>();
  readonly #table = new ObjectTable();
  readonly #casebook = new Casebook(this.#table);
  readonly #writers = new Writers();
  #traffic = emptyTraffic();

  /** `saved` is every entry that `takeCheckpoint` has produced and not since removed. */
  constructor(settings: DetectionSettings, saved: Iterable<[string, string]> = []) {
    this.#settings = settings;
    this.#ignoreList = new IgnoreList(settings.ignore);
    for (const [key, text] of saved) {
      if (key === ENGINE_KEY) this.#restore(decodeState(text) as SavedEngine);
      else this.#table.restore(decodeState(text) as TrackedObject);
    }
  }

  /** Takes each cluster's writes in `compareWrites` order. Repeats are dropped and counted. */
  push(write: Write): void {
    if (!this.#cluster(write.object.cluster).sequencer.push(write)) this.#traffic.duplicates++;
  }

  /** Promises that no write older than `time` will follow, which releases writes held to repair their order. */
  advance(time: number, cluster?: string): void {
    for (const [name, { sequencer }] of this.#clusters) {
      if (cluster === undefined || cluster === name) sequencer.advance(time);
    }
  }

  /** Ends the input: releases every held write. */
  flush(): void {
    this.advance(Number.POSITIVE_INFINITY);
  }

  /**
   * For an engine that sees only some of a cluster's shards: the cluster has a write at `time`, so fights that were
   * quiet until then are resolved. Every write of this engine's shards up to `time` must have been released.
   */
  catchUp(cluster: string, time: number): void {
    const state = this.#cluster(cluster);
    state.clock = Math.max(state.clock, time);
  }

  /** What changed since the last call. The final result does not depend on how often this is called. */
  takeUpdates(): IncidentUpdates {
    return this.#casebook.takeUpdates((cluster) => this.#cluster(cluster).clock);
  }

  /** The state that changed since the last call, held writes included, by key; null removes a key. */
  takeCheckpoint(): Map<string, string | null> {
    const clusters: SavedEngine['clusters'] = new Map();
    for (const [name, { sequencer, ...times }] of this.#clusters)
      clusters.set(name, { ...times, sequence: sequencer.save() });
    const engine: SavedEngine = { traffic: this.#traffic, news: this.#casebook.news, clusters };
    const entries = new Map<string, string | null>([[ENGINE_KEY, encodeState(engine)]]);
    for (const key of this.#table.takeUnsaved()) {
      const object = this.#table.find(key);
      entries.set(key, object ? encodeState(object) : null);
    }
    return entries;
  }

  stats(): EngineStats {
    return summarise(this.#traffic, [...this.#clusters.keys()]);
  }

  /** The counts behind `stats`, for `addTraffic` to add up those of several engines. */
  get traffic(): Readonly<Traffic> {
    return this.#traffic;
  }

  #restore({ traffic, news, clusters }: SavedEngine): void {
    this.#traffic = traffic;
    this.#casebook.news = news;
    for (const [name, { sequence, ...times }] of clusters) {
      this.#clusters.set(name, {
        ...times,
        sequencer: new Sequencer((write, key) => this.#process(write, key), sequence),
      });
    }
  }

  #cluster(name: string): Cluster {
    let cluster = this.#clusters.get(name);
    if (!cluster) {
      cluster = { sequencer: new Sequencer((write, key) => this.#process(write, key)), clock: 0, sweptAt: 0 };
      this.#clusters.set(name, cluster);
    }
    return cluster;
  }

  #process(write: Write, key: string): void {
    const cluster = this.#cluster(write.object.cluster);
    cluster.clock = Math.max(cluster.clock, write.time);
    const now = cluster.clock;
    const known = this.#current(key, now);
    const view = known?.view ?? emptyView();
    const observation = observe(view, write);
    const screening = this.#ignoreList.screen(write, observation);
    const step = toStep(write, this.#writers.of(write), observation, known?.recent.at(-1));
    const leftOutBy = screening.coveredBy ?? untrackable(write);
    if (leftOutBy === 'access-reviews') step.stored = false;
    countWrite(this.#traffic, write, step, leftOutBy ?? screening.emptiedBy);

    if (leftOutBy === undefined) {
      const object = known ?? this.#table.add(write.object, key, now, view);
      this.#examine(object, write, step, screening, now);
    } else {
      if (known) this.#table.touch(known);
      this.#casebook.attribute(undefined, write, step, known?.parents);
    }
    if (leftOutBy === UNNAMED && step.stored) this.#examineUnnamed(write, step, screening, now);
    if (now - cluster.sweptAt > HOUR) this.#sweep(write.object.cluster, cluster);
    if (this.#table.size > this.#settings.maxObjects) this.#evict();
  }

  #examine(object: TrackedObject, write: Write, step: Step, screening: Screening, now: number): void {
    object.lastSeen = now;
    // Parents guessed from a name never replace those that a body showed.
    if (write.parents && (write.parents.some(({ uid }) => uid !== undefined) || !object.parents[0]?.uid)) {
      object.parents = write.parents;
    }
    this.#table.touch(object);
    const isIgnored = screening.emptiedBy !== undefined;
    if (!isIgnored) {
      pushBounded(object.recent, step, RECENT_STEPS);
      this.#casebook.attribute(object, write, step, object.parents);
    }
    const context: Context = {
      object,
      write,
      step,
      changes: screening.changes,
      settings: this.#settings,
      isIgnoredField: screening.isIgnoredField,
      owner: () => {
        const owner = object.parents.find(({ uid }) => uid !== undefined);
        return owner && this.#track(owner.object, now);
      },
      neighbour: (name) => {
        const neighbour = this.#current(objectKey({ ...object.id, name }), now);
        if (neighbour) this.#table.touch(neighbour);
        return neighbour;
      },
    };
    for (const detector of DETECTORS) {
      const result = isIgnored && !detector.seesIgnored ? undefined : detector.observe(context);
      if (typeof result === 'string') this.#casebook.end(object, detector.name, result, now);
      else if (result) {
        for (const finding of [result].flat()) this.#casebook.record(finding.on ?? object, detector.name, finding, now);
      }
    }
  }

  /** A write that names no object still tells of its collection. */
  #examineUnnamed(write: Write, step: Step, screening: Screening, now: number): void {
    if (builtInController(write.actor) === 'namespace-controller') {
      this.#casebook.endStatesIn(write.object, now);
      return;
    }
    const collection = this.#track({ ...write.object, name: '' }, now);
    if (write.verb === 'deletecollection') collection.clearedBy = step;
    else this.#examine(collection, write, step, { ...screening, emptiedBy: UNNAMED }, now);
  }

  /** The tracked object, after what has expired is gone from it. Sweeping only does the same sooner. */
  #current(key: string, now: number): TrackedObject | undefined {
    const object = this.#table.find(key);
    if (!object) return undefined;
    this.#casebook.closeEpisodes(object, now);
    if (object.episodes.length > 0 || !isIdle(object, now)) return object;
    this.#table.remove(object);
    return undefined;
  }

  #track(id: ObjectId, now: number): TrackedObject {
    const key = objectKey(id);
    const object = this.#current(key, now) ?? this.#table.add(id, key, now);
    object.lastSeen = now;
    this.#table.touch(object);
    return object;
  }

  #sweep(name: string, cluster: Cluster): void {
    cluster.sweptAt = cluster.clock;
    for (const object of this.#table.all()) {
      if (object.id.cluster === name) this.#current(object.key, cluster.clock);
    }
  }

  #evict(): void {
    const isTroubled = (object: TrackedObject): number => Number(object.episodes.length > 0);
    const victims = [...this.#table.all()]
      .sort((a, b) => isTroubled(a) - isTroubled(b) || a.lastSeen - b.lastSeen)
      .slice(0, this.#table.size - Math.floor(this.#settings.maxObjects * KEPT_AFTER_EVICTION));
    for (const object of victims) {
      this.#casebook.closeEpisodes(object, this.#cluster(object.id.cluster).clock, true);
      this.#table.remove(object);
    }
    this.#traffic.evicted += victims.length;
  }
}

/** Why a write cannot be put down to the state of one object, if it cannot. */
function untrackable({ subresource, object, rejection, dryRun, verb, mode }: Write): string | undefined {
  // An eviction is a delete by another name; refusing one is how a drain waits.
  if (subresource === 'eviction' && !rejection) return undefined;
  if (!isPartOfObject(subresource)) return 'subresource-requests';
  if (rejection) return undefined;
  if (dryRun && mode === 'create') return 'dry-run-creates';
  return object.name === '' || verb === 'deletecollection' ? UNNAMED : undefined;
}
