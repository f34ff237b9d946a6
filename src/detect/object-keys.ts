import { type ObjectId, objectKey } from '../kubernetes/identity.js';

const KEYS = 32_768;
const NAMESAKES = 16;

interface Entry {
  id: ObjectId;
  key: string;
  namesake: Entry | undefined;
}

// One for all engines, so that its bound does not grow with the number of partitions.
const byNamespace = new Map<string, Map<string, Entry>>();
let size = 0;

/** `objectKey`, remembered. Building and hashing a key for every write is slower than finding it. */
export function keyOf(id: ObjectId): string {
  let entry = byNamespace.get(id.namespace)?.get(id.name);
  for (let tries = 0; entry && tries < NAMESAKES; tries++, entry = entry.namesake) {
    const known = entry.id;
    if (known.resource === id.resource && known.group === id.group && known.cluster === id.cluster) return entry.key;
  }
  return addKey(id);
}

function addKey(id: ObjectId): string {
  if (++size > KEYS) {
    byNamespace.clear();
    size = 1;
  }
  let byName = byNamespace.get(id.namespace);
  if (!byName) {
    byName = new Map();
    byNamespace.set(id.namespace, byName);
  }
  const key = objectKey(id);
  byName.set(id.name, { id, key, namesake: byName.get(id.name) });
  return key;
}
