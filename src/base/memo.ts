const ENTRIES = 4096;
const LONGEST_KEY = 512;
// A remembered `undefined`, which would otherwise take a second look-up to tell from none.
const NOTHING = Symbol();

/** Remembers what a pure function of a name returns. A log repeats few names, but may hold any number. */
export function byText<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T | typeof NOTHING>();
  return (text) => {
    const found = known.get(text);
    if (found !== undefined) return (found === NOTHING ? undefined : found) as T;
    const result = compute(text);
    if (known.size >= ENTRIES) known.clear();
    if (text.length <= LONGEST_KEY) known.set(text, result === undefined ? NOTHING : result);
    return result;
  };
}

/** Remembers what a pure function of an unchanging object returns, for as long as the object lives. */
export function byObject<K extends object, T extends {}>(compute: (key: K) => T): (key: K) => T {
  const known = new WeakMap<K, T>();
  return (key) => {
    let result = known.get(key);
    if (result === undefined) {
      result = compute(key);
      known.set(key, result);
    }
    return result;
  };
}

/** One copy of each text that recurs. Two references to one copy are compared without reading it. */
export const intern = byText((text) => text);

/** The map's value for `key`, which `make` supplies the first time. */
export function entryOf<K, V>(map: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}
