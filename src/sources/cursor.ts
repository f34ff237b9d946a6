/** A source's place in its input: JSON values by key, so that a checkpoint writes only what has moved. */
export class Cursor {
  readonly #values = new Map<string, unknown>();
  readonly #changed = new Set<string>();

  constructor(saved: Iterable<[string, string]> = []) {
    for (const [key, text] of saved) this.#values.set(key, JSON.parse(text));
  }

  get<T>(key: string): T | undefined {
    return this.#values.get(key) as T | undefined;
  }

  /** Call it again after changing a value in place. */
  set(key: string, value: unknown): void {
    this.#values.set(key, value);
    this.#changed.add(key);
  }

  delete(key: string): void {
    this.#values.delete(key);
    this.#changed.add(key);
  }

  keys(): string[] {
    return [...this.#values.keys()];
  }

  takeChanges(): [string, string | null][] {
    const keys = [...this.#changed];
    this.#changed.clear();
    return keys.map((key) => [key, this.#values.has(key) ? JSON.stringify(this.#values.get(key)) : null]);
  }
}
