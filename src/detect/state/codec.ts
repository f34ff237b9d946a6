// A codec gives a value of the engine its stored form, and takes it back. Whatever is missing loads as empty.
import type { Owner } from '../../kubernetes/actor.js';
import type { ObjectId } from '../../kubernetes/identity.js';
import type { Segment } from '../../kubernetes/path.js';
import type { Incident } from '../../model/incident.js';
import type { Mutation, Parent, Rejection, Write } from '../../model/write.js';

/** What one entry refers to by position. */
export class Tables {
  /** While saving, each value's position. While loading, each row's value. */
  readonly seen = new Map<unknown, unknown>();

  constructor(readonly rows: Record<string, unknown[]> = {}) {}
}

export interface Codec<T> {
  save(value: T, tables: Tables): unknown;
  load(saved: unknown, tables: Tables): T;
}

/** Published as they are, in reports or in writes, so their members never change. */
type Published = ObjectId | Owner | Segment | Parent | Mutation | Rejection | Write | Incident;
type Plain = string | number | boolean | undefined | Published | readonly Plain[];

/** The name under which a member is stored, with a codec unless its value is plain. */
type Member<T> = [name: string, codec: Codec<T>] | ([T] extends [Plain] ? string : never);

export function asIs<T>(): Codec<T> {
  return { save: (value) => value, load: (saved) => saved as T };
}

/** Plain members that still have the names under which they are stored. */
export function plain<K extends string>(...names: K[]): Record<K, string> {
  return Object.fromEntries(names.map((name) => [name, name])) as Record<string, string>;
}

/** It does not compile unless every member is listed. After a rename, write `newName: 'storedName'`. */
export function record<T>(members: NoInfer<{ [K in keyof Required<T>]: Member<T[K]> }>): Codec<T> {
  const layout = Object.entries<Member<never>>(members as Record<string, Member<never>>).map(([key, member]) => {
    const [name, codec] = typeof member === 'string' ? [member, asIs()] : member;
    return { key: key as keyof T, name, codec: codec as Codec<T[keyof T]> };
  });
  return {
    save(value, tables) {
      const saved: Record<string, unknown> = {};
      for (const { key, name, codec } of layout) saved[name] = codec.save(value[key], tables);
      return saved;
    },
    load(saved = {}, tables) {
      const value = {} as T;
      for (const { key, name, codec } of layout)
        value[key] = codec.load((saved as Record<string, unknown>)[name], tables);
      return value;
    },
  };
}

export function optional<T>(codec: Codec<T>): Codec<T | undefined> {
  return {
    save: (value, tables) => (value === undefined ? undefined : codec.save(value, tables)),
    // In a list, JSON turns undefined into null.
    load: (saved, tables) => (saved === undefined || saved === null ? undefined : codec.load(saved, tables)),
  };
}

export function listOf<T>(codec: Codec<T>): Codec<T[]> {
  return {
    save: (items, tables) => items.map((item) => codec.save(item, tables)),
    load: (saved = [], tables) => (saved as unknown[]).map((item) => codec.load(item, tables)),
  };
}

/** As a list of entries, since their order says which is dropped first. */
export function mapOf<T, K = string>(codec: Codec<T>): Codec<Map<K, T>> {
  return {
    save: (map, tables) => Array.from(map, ([key, value]) => [key, codec.save(value, tables)]),
    load: (saved = [], tables) =>
      new Map((saved as [K, unknown][]).map(([key, value]) => [key, codec.load(value, tables)])),
  };
}

/** Stored once in each entry, and loaded as one object. The engine compares by identity, or writes would count twice. */
export function shared<T extends object>(table: string, codec: Codec<T>): Codec<T> {
  return {
    save(value, tables) {
      tables.rows[table] ??= [];
      if (!tables.seen.has(value)) tables.seen.set(value, tables.rows[table].push(codec.save(value, tables)) - 1);
      return tables.seen.get(value);
    },
    load(position, tables) {
      const row = tables.rows[table]?.[position as number];
      if (!tables.seen.has(row)) tables.seen.set(row, codec.load(row, tables));
      return tables.seen.get(row) as T;
    },
  };
}
