import { HOUR } from '../base/time.js';
import { builtInController } from '../kubernetes/actor.js';
import { isPartOfObject } from '../kubernetes/identity.js';
import type { IncidentUpdates } from '../model/incident.js';
import type { EngineStats } from '../model/report.js';
import type { Write } from '../model/write.js';
import type { Describe } from './casebook.js';
import { Casebook } from './casebook.js';
import type { Change } from './change.js';
import type { Context } from './context.js';
import { type IgnoreList, ignoreListOf } from './ignore.js';
import { DETECTORS } from './kinds/index.js';
import { ObjectTable, type TrackedObject } from './objects.js';
import { Retention } from './retention.js';
import { type SavedSequence, Sequencer } from './sequencer.js';
import { appended } from './series.js';
import type { DetectionSettings } from './settings.js';
import { decode, encode, OBJECT } from './state/checkpoint.js';
import { ENGINE, type SavedEngine } from './state/records.js';
import { type Step, toStep, Writers } from './step.js';
import { countWrite, emptyTraffic, summarise, type Traffic } from './traffic.js';
import { emptyView, observe } from './view.js';

const RECENT_STEPS = 48;
const UNNAMED = 'unnamed-objects';
const ENGINE_KEY = 'engine';
const SEEING_IGNORED = DETECTORS.filter(({ seesIgnored }) => seesIgnored);

interface Cluster {
  sequencer: Sequencer;
  /** The time of its latest write: the only clock that detection has. */
  clock: number;
  sweptAt: number;
}

/** Turns writes into incidents, for files and live sources alike. It does no I/O and reads no clock. */
export class Engine {
  readonly #ignoreList: IgnoreList;
  readonly #clusters = new Map<string, Cluster>();
  readonly #table = new ObjectTable();
  readonly #casebook: Casebook;
  readonly #retention: Retention;
  readonly #writers = new Writers();
  readonly #clockOf = (cluster: string): number => this.#cluster(cluster).clock;
  #traffic = emptyTraffic();

  /** `saved` is every entry that `takeCheckpoint` has produced and not since removed. */
  constructor(
    private readonly settings: DetectionSettings,
    describe: Describe,
    saved: Iterable<[string, string]> = [],
  ) {
    this.#ignoreList = ignoreListOf(settings.ignore);
    this.#casebook = new Casebook(this.#table, describe);
    this.#retention = new Retention(this.#table, this.#casebook);
    for (const [key, text] of saved) {
      if (key === ENGINE_KEY) this.#restore(decode(ENGINE, text));
      else this.#table.restore(decode(OBJECT, text));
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
    return this.#casebook.takeUpdates(this.#clockOf);
  }

  /** The state that changed since the last call, held writes included, by key; null removes a key. */
  takeCheckpoint(): Map<string, string | null> {
    const clusters: SavedEngine['clusters'] = new Map();
    for (const [name, { sequencer, ...times }] of this.#clusters)
      clusters.set(name, { ...times, sequence: sequencer.save() });
    const engine: SavedEngine = { traffic: this.#traffic, news: this.#casebook.news, clusters };
    const entries = new Map<string, string | null>([[ENGINE_KEY, encode(ENGINE, engine)]]);
    for (const key of this.#table.takeUnsaved()) {
      const object = this.#table.find(key);
      entries.set(key, object ? encode(OBJECT, object) : null);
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
    for (const [name, { sequence, clock, sweptAt }] of clusters) this.#addCluster(name, clock, sweptAt, sequence);
  }

  #cluster(name: string): Cluster {
    return this.#clusters.get(name) ?? this.#addCluster(name, 0, 0);
  }

  #addCluster(name: string, clock: number, sweptAt: number, sequence?: SavedSequence): Cluster {
    const sequencer = new Sequencer((write, key) => this.#process(cluster, write, key), sequence);
    const cluster = { sequencer, clock, sweptAt };
    this.#clusters.set(name, cluster);
    return cluster;
  }

  #process(cluster: Cluster, write: Write, key: string): void {
    const now = Math.max(cluster.clock, write.time);
    cluster.clock = now;
    const known = this.#retention.current(key, now);
    const view = known?.view ?? emptyView();
    const observation = observe(view, write);
    const { coveredBy, emptiedBy, changes } = this.#ignoreList.screen(write, observation);
    const step = toStep(write, this.#writers.of(write), observation, known?.recent.at(-1));
    const leftOutBy = coveredBy ?? untrackable(write);
    countWrite(this.#traffic, write, step, leftOutBy ?? emptiedBy);

    if (leftOutBy === undefined) {
      const object = known ?? this.#table.add(write.object, key, now, view);
      this.#examine(this.#contextOf(object, write, step, changes, now), emptiedBy !== undefined);
    } else {
      if (known) this.#table.touch(known);
      this.#casebook.attribute(undefined, write, step, known?.parents);
      if (leftOutBy === UNNAMED && step.stored) this.#examineUnnamed(write, step, changes, now);
    }
    if (now - cluster.sweptAt > HOUR) {
      cluster.sweptAt = now;
      this.#retention.sweep(write.object.cluster, now);
    }
    const { maxObjects } = this.settings;
    if (this.#table.size > maxObjects) this.#traffic.evicted += this.#retention.evict(maxObjects, this.#clockOf);
  }

  #contextOf(object: TrackedObject, write: Write, step: Step, changes: readonly Change[], now: number): Context {
    const settings = this.settings;
    return { object, write, step, changes, settings, now, ignoreList: this.#ignoreList, retention: this.#retention };
  }

  #examine(context: Context, isIgnored: boolean): void {
    const { object, write, step } = context;
    object.lastSeen = context.now;
    // Parents guessed from a name never replace those that a body showed.
    if (write.parents && (write.parents.some(({ uid }) => uid !== undefined) || !object.parents[0]?.uid)) {
      object.parents = write.parents;
    }
    this.#table.touch(object);
    if (!isIgnored) {
      object.recent = appended(object.recent, step, RECENT_STEPS);
      this.#casebook.attribute(object, write, step, object.parents);
    }
    for (const detector of isIgnored ? SEEING_IGNORED : DETECTORS) {
      const result = detector.observe(context);
      if (result !== undefined) this.#casebook.file(object, detector.name, result, context.now);
    }
  }

  /** A write that names no object still tells of its collection. */
  #examineUnnamed(write: Write, step: Step, changes: readonly Change[], now: number): void {
    if (builtInController(write.actor) === 'namespace-controller') {
      this.#casebook.endStatesIn(write.object, now);
      return;
    }
    const collection = this.#retention.track({ ...write.object, name: '' }, now);
    if (write.verb === 'deletecollection') collection.clearedBy = step;
    else this.#examine(this.#contextOf(collection, write, step, changes, now), true);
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
