import { deserialize, serialize } from 'node:v8';
import { UsageError } from '../base/errors.js';
import { notesOf } from './finding.js';
import type { TrackedObject } from './objects.js';

/** Raise it, and convert older state here, whenever the shape of what the engine remembers changes. */
const STATE_VERSION = 1;

// V8's format is stable on disk, and unlike JSON it keeps maps, and the steps that several histories share.
export function encodeState(state: unknown): string {
  return `${STATE_VERSION}:${serialize(state).toString('base64')}`;
}

export function encodeObject(object: TrackedObject): string {
  for (const { details } of object.episodes) details.notes &&= notesOf(details);
  return encodeState(object);
}

export function decodeState(text: string): unknown {
  const colon = text.indexOf(':');
  if (Number(text.slice(0, colon)) !== STATE_VERSION) {
    throw new UsageError('the saved detector state comes from a newer kubeflap; upgrade, or use another database');
  }
  return deserialize(Buffer.from(text.slice(colon + 1), 'base64'));
}
