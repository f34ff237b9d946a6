import { LAST_APPLIED } from '../kubernetes/deploy-tools.js';
import {
  dig,
  isObject,
  isTooDeep,
  type Json,
  type JsonObject,
  objectsAt,
  parseJson,
  textAt,
} from '../kubernetes/json.js';
import { readManagedFields } from '../kubernetes/managed-fields.js';
import type { Redactor } from './redact.js';
import type { Ownership } from './write.js';

const NOT_THE_OBJECT = new Set(['Status', 'PartialObjectMetadata', 'Table', 'DeleteOptions']);

/** The body, if it is the object itself. */
export function asObject(body: Json | undefined): JsonObject | undefined {
  return isObject(body) && isObject(body.metadata) && !NOT_THE_OBJECT.has(textAt(body, 'kind') ?? '')
    ? body
    : undefined;
}

/** Without what the server maintains, which differs after every write and is nobody's to fight over. */
export function withoutServerMetadata(body: JsonObject): JsonObject {
  if (!isObject(body.metadata)) return body;
  const { managedFields, resourceVersion, generation, uid, creationTimestamp, selfLink, ...metadata } = body.metadata;
  return { ...body, metadata };
}

/** A Scale leaves `replicas` out when it is zero. */
export function replicasOfScale(scale: JsonObject): JsonObject {
  const replicas = dig(scale, 'spec', 'replicas');
  return { spec: { replicas: typeof replicas === 'number' ? replicas : 0 } };
}

/** With one manager there is nothing to tell, unless `hasNewManifest`: that may declare what another manager left. */
export function readOwnership(
  response: JsonObject,
  redactor: Redactor,
  isSecret: boolean,
  hasNewManifest: boolean,
): Ownership | undefined {
  const sharers = objectsAt(response, 'metadata', 'managedFields').filter((entry) => !entry.subresource);
  if (sharers.length < (hasNewManifest ? 1 : 2)) return undefined;
  const lastApplied = parseJson(textAt(response, 'metadata', 'annotations', LAST_APPLIED) ?? '');
  const createdAt = Date.parse(textAt(response, 'metadata', 'creationTimestamp') ?? '');
  return {
    entries: readManagedFields(response),
    ...(isObject(lastApplied) && !isTooDeep(lastApplied) && { lastApplied: redactor.object(lastApplied, isSecret) }),
    ...(!Number.isNaN(createdAt) && { createdAt }),
  };
}
