// What an object is made for, whatever it is called.
import { canonicalText, isObject, type Json, type JsonObject, objectsAt } from './json.js';
import { withoutTimestamps } from './text-shapes.js';

function purposeOf(body: JsonObject): Json {
  const { metadata, status, ...content } = body;
  // Admission gives each pod a volume with a name of its own.
  const containers = objectsAt(body, 'spec', 'containers').map(({ volumeMounts, ...container }) => container);
  return containers.length > 0 ? containers : content;
}

function mentions(value: Json | undefined, name: string): boolean {
  if (typeof value === 'string') return value.includes(name);
  if (Array.isArray(value)) return value.some((item) => mentions(item, name));
  if (isObject(value)) for (const key in value) if (mentions(value[key], name)) return true;
  return false;
}

export function quotesOwnName(name: string, body: JsonObject): boolean {
  return name !== '' && mentions(purposeOf(body), name);
}

/** Equal for objects that differ only in their names and times. */
export function namelessText(name: string, body: JsonObject): string {
  return withoutTimestamps(canonicalText(purposeOf(body))).replaceAll(name, '');
}
