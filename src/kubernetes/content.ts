// What an object is made for, whatever it is called.
import { canonicalText, isObject, type Json, type JsonObject, objectsAt, setChild } from './json.js';
import { withoutTimestamps } from './text-shapes.js';

function without(object: JsonObject, ...keys: string[]): JsonObject {
  const rest: JsonObject = {};
  for (const key in object) if (!keys.includes(key)) setChild(rest, key, object[key]);
  return rest;
}

function purposeOf(body: JsonObject): Json {
  const containers: Json[] = [];
  // Admission gives each pod a volume with a name of its own.
  for (const container of objectsAt(body, 'spec', 'containers')) containers.push(without(container, 'volumeMounts'));
  return containers.length > 0 ? containers : without(body, 'metadata', 'status');
}

function mentions(value: Json | undefined, name: string): boolean {
  if (typeof value === 'string') return value.includes(name);
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (mentions(value[i], name)) return true;
  } else if (isObject(value)) for (const key in value) if (mentions(value[key], name)) return true;
  return false;
}

export function quotesOwnName(name: string, body: JsonObject): boolean {
  return name !== '' && mentions(purposeOf(body), name);
}

/** Equal for objects that differ only in their names and times. */
export function namelessText(name: string, body: JsonObject): string {
  return withoutTimestamps(canonicalText(purposeOf(body))).replaceAll(name, '');
}
