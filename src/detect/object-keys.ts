import { type ObjectId, objectKey } from '../kubernetes/identity.js';

const KEYS = 50_000;
const NAMESAKES = 16;

interface Entry {
  id: ObjectId;
  key: string;
  namesake: Entry | undefined;
}

/** Gives out `objectKey`s. Building and hashing one costs more than all else that a heartbeat needs. */
export class ObjectKeys {
  readonly #byNamespace = new Map<string, Map<string, Entry>>();
  #size = 0;

  of(id: ObjectId): string {
    let entry = this.#byNamespace.get(id.namespace)?.get(id.name);
    for (let tries = 0; entry && tries < NAMESAKES; tries++, entry = entry.namesake) {
      const known = entry.id;
      if (known.resource === id.resource && known.group === id.group && known.cluster === id.cluster) return entry.key;
    }
    return this.#add(id);
  }

  #add(id: ObjectId): string {
    if (++this.#size > KEYS) {
      this.#byNamespace.clear();
      this.#size = 1;
    }
    let byName = this.#byNamespace.get(id.namespace);
    if (!byName) {
      byName = new Map();
      this.#byNamespace.set(id.namespace, byName);
    }
    const key = objectKey(id);
    byName.set(id.name, { id, key, namesake: byName.get(id.name) });
    return key;
  }
}
