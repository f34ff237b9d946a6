// Byte strings that have been read before. Each has one possible slot, under which the caller keeps what it made of
// them. A hash only chooses the slot: the bytes are always compared.
import { areEqual, copy, hashOf, reserve } from './bytes';
import { Lookup, NO_SLOT, SLOTS } from './protocol';

const TEXT_BYTES: usize = 16 << 20;
const LONGEST_ENTRY: usize = 128 << 10;

class Entry {
  hash: u32;
  start: usize;
  length: usize;
  /** The hash of what last came by without being stored. */
  visitor: u32;
}

const ENTRIES = reserve(SLOTS * offsetof<Entry>());
const TEXTS = reserve(TEXT_BYTES);
let free = TEXTS;
/** Of the last visit or look-up. `NO_SLOT` if the text is unfamiliar. */
export let visitedSlot = NO_SLOT;

export function slotOf(hash: u32): i32 {
  return i32(hash & (SLOTS - 1));
}

function entryOf(hash: u32): Entry {
  return changetype<Entry>(ENTRIES + slotOf(hash) * offsetof<Entry>());
}

export function isCached(hash: u32, start: usize, length: usize): bool {
  const entry = entryOf(hash);
  return entry.hash === hash && entry.length === length && areEqual(entry.start, start, length);
}

/** Returns the slot, or `NO_SLOT` if there is no room. */
export function addToCache(hash: u32, start: usize, length: usize): i32 {
  if (length > LONGEST_ENTRY || isCacheFull()) return NO_SLOT;
  const entry = entryOf(hash);
  entry.hash = hash;
  entry.start = free;
  entry.length = length;
  free = copy(free, start, length);
  return slotOf(hash);
}

/** For short text, which is stored at once. */
export function lookUp(start: usize, length: usize): Lookup {
  const hash = hashOf(start, length);
  visitedSlot = slotOf(hash);
  if (isCached(hash, start, length)) return Lookup.Known;
  // The caller takes the slot over even if the text is too long to be stored, so its former entry must go.
  if (isCacheFull() || length > LONGEST_ENTRY) clearCache();
  addToCache(hash, start, length);
  return Lookup.Stored;
}

/** For text that mostly never comes again, so only a second visit stores it. */
export function visit(start: usize, length: usize): Lookup {
  const hash = hashOf(start, length);
  visitedSlot = slotOf(hash);
  if (isCached(hash, start, length)) return Lookup.Known;
  const entry = entryOf(hash);
  if (entry.visitor === hash && addToCache(hash, start, length) !== NO_SLOT) return Lookup.Stored;
  entry.visitor = hash;
  visitedSlot = NO_SLOT;
  return Lookup.Unfamiliar;
}

export function isCacheFull(): bool {
  return free + LONGEST_ENTRY > TEXTS + TEXT_BYTES;
}

export function clearCache(): void {
  memory.fill(ENTRIES, 0, SLOTS * offsetof<Entry>());
  free = TEXTS;
}
