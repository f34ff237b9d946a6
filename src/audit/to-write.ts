import type { WriteMode } from '../kubernetes/actor.js';
import { deployToolOf, LAST_APPLIED } from '../kubernetes/deploy-tools.js';
import type { ObjectId } from '../kubernetes/identity.js';
import { dig, isObject, type Json, type JsonObject, objectsAt, textAt } from '../kubernetes/json.js';
import { readActor } from './actor.js';
import { asObject, readOwnership, replicasOfScale, withoutServerMetadata } from './bodies.js';
import { readMutations } from './mutations.js';
import { readParents } from './parents.js';
import type { AuditRecord } from './record.js';
import type { Redactor } from './redact.js';
import { readRejection } from './rejection.js';
import type { Verb, Write } from './write.js';

const VERBS = new Set<unknown>(['create', 'update', 'patch', 'delete', 'deletecollection']);
// Other subresources (`binding`, `token`, `eviction`, `exec`, `proxy`) take and return something else.
const PARTS_OF_THE_OBJECT = new Set(['', 'status', 'scale', 'finalize', 'approval', 'resize', 'ephemeralcontainers']);

export function isPartOfObject(subresource: string): boolean {
  return PARTS_OF_THE_OBJECT.has(subresource);
}

export function isCompletedWrite(event: JsonObject): boolean {
  return event.stage === 'ResponseComplete' && VERBS.has(event.verb);
}

function statusCode(event: JsonObject): number {
  const code = dig(event, 'responseStatus', 'code');
  const number = typeof code === 'object' ? Number.NaN : Number(code);
  return Number.isSafeInteger(number) ? number : 200;
}

function timeAt(event: JsonObject, key: string): number | undefined {
  const time = Date.parse(textAt(event, key) ?? '');
  return Number.isNaN(time) ? undefined : time;
}

export function eventTime({ event, envelopeTime }: AuditRecord): number | undefined {
  const time =
    timeAt(event, 'requestReceivedTimestamp') ??
    timeAt(event, 'stageTimestamp') ??
    timeAt(event, 'timestamp') ??
    envelopeTime;
  return time !== undefined && time > 0 && time < Date.UTC(10_000, 0) ? Math.floor(time) : undefined;
}

/** Reads a completed write that arrived at `time`. Undefined when the request addressed no resource. */
export function toWrite(record: AuditRecord, time: number, cluster: string, redactor: Redactor): Write | undefined {
  const { event } = record;
  const subresource = textAt(event, 'objectRef', 'subresource') ?? '';
  const code = statusCode(event);
  const rejected = code >= 300;
  const isDelete = event.verb === 'delete' || event.verb === 'deletecollection';
  const hasBodies = isPartOfObject(subresource) && event.verb !== 'deletecollection';
  const request = hasBodies && !isDelete ? event.requestObject : undefined;
  const response = hasBodies && !rejected ? asObject(event.responseObject) : undefined;
  const body = response ?? (event.verb === 'patch' ? undefined : asObject(request));
  const object = readObjectId(event, cluster, body ?? request);
  if (!object) return undefined;

  const uri = textAt(event, 'requestURI') ?? '';
  const query = new URLSearchParams(uri.includes('?') ? uri.slice(uri.indexOf('?')) : '');
  const actor = readActor(event, (!isDelete && query.get('fieldManager')) || undefined, body ?? request);
  const write: Write = {
    auditID: textAt(event, 'auditID') ?? '',
    time,
    completedAt: Math.max(time, timeAt(event, 'stageTimestamp') ?? time),
    object,
    subresource,
    verb: code === 201 ? 'create' : (event.verb as Verb),
    mode: subresource === 'scale' ? 'scale' : readMode(event, query, actor.manager, response),
    actor,
    bytes: record.bytes,
  };
  const deleteOptions = isDelete ? dig(event, 'requestObject', 'dryRun') : undefined;
  if (query.has('dryRun') || (Array.isArray(deleteOptions) && deleteOptions.length > 0)) write.dryRun = true;
  if (rejected) write.rejection = readRejection(event, code);
  if (event.verb === 'update') write.basedOn = textAt(event, 'objectRef', 'resourceVersion');
  write.uid = textAt(response, 'metadata', 'uid');
  write.version = textAt(response, 'metadata', 'resourceVersion');
  const mutations = readMutations(event);
  if (mutations.length > 0) write.mutations = mutations;
  const parents = readParents(object, subresource === 'scale' ? undefined : (body ?? asObject(request)));
  if (parents.length > 0) write.parents = parents;
  // An Event is only ever counted, and its message may quote anything.
  if (!rejected && !isDelete && object.resource !== 'events') attachBodies(write, request, response, redactor);
  return write;
}

export function readObjectId(event: JsonObject, cluster: string, body?: Json): ObjectId | undefined {
  const resource = textAt(event, 'objectRef', 'resource');
  if (!resource) return undefined;
  const group = textAt(event, 'objectRef', 'apiGroup') ?? '';
  const isNamespace = group === '' && resource === 'namespaces';
  return {
    cluster,
    group,
    resource,
    namespace: isNamespace ? '' : (textAt(event, 'objectRef', 'namespace') ?? ''),
    name:
      textAt(event, 'objectRef', 'name') ??
      textAt(body, 'metadata', 'name') ??
      // A refused create never gets its name; its prefix is all there is to tell retries of it from others.
      (statusCode(event) >= 300 ? textAt(body, 'metadata', 'generateName') : '') ??
      '',
  };
}

/** The log does not record a patch's type, so an apply is recognised by its traces. */
function readMode(event: JsonObject, query: URLSearchParams, manager: string, response?: JsonObject): WriteMode {
  if (event.verb === 'delete' || event.verb === 'deletecollection') return 'delete';
  if (event.verb === 'update') return 'update';
  const request = event.requestObject;
  const sendsManifest = textAt(request, 'metadata', 'annotations', LAST_APPLIED) !== undefined;
  if (event.verb === 'create') return sendsManifest ? 'client-side-apply' : 'create';
  const entries = objectsAt(response, 'metadata', 'managedFields').filter((entry) => entry.manager === manager);
  const looksApplied = textAt(request, 'apiVersion') !== undefined && textAt(request, 'kind') !== undefined;
  const neverApplied = entries.length > 0 && entries.every((entry) => entry.operation !== 'Apply');
  if (query.has('force') || (looksApplied && query.has('fieldManager') && !neverApplied)) return 'server-side-apply';
  // Correcting drift leaves the annotation as it is, so the patch need not mention it.
  const keepsManifest =
    deployToolOf(manager) === 'argocd' && textAt(response, 'metadata', 'annotations', LAST_APPLIED) !== undefined;
  return sendsManifest || keepsManifest || manager === 'kubectl-client-side-apply' ? 'client-side-apply' : 'patch';
}

function attachBodies(
  write: Write,
  request: Json | undefined,
  response: JsonObject | undefined,
  redactor: Redactor,
): void {
  const isSecret = write.object.group === '' && write.object.resource === 'secrets';
  if (write.subresource === 'scale') {
    const scale = response ?? (isObject(request) && isObject(request.spec) ? request : undefined);
    if (scale) write[response ? 'response' : 'request'] = replicasOfScale(scale);
    return;
  }
  if (response) {
    write.response = redactor.object(withoutServerMetadata(response), isSecret);
    const hasNewManifest =
      write.verb === 'patch' && textAt(request, 'metadata', 'annotations', LAST_APPLIED) !== undefined;
    if (write.mode.endsWith('-apply')) write.ownership = readOwnership(response, redactor, isSecret, hasNewManifest);
  }
  // The request is the evidence when the server did not store what was sent. An update that moved the version did.
  const stored =
    write.verb === 'create' || (write.verb === 'update' && write.basedOn && write.basedOn !== write.version);
  if (response && stored && !write.mutations && !write.ownership) return;
  if (Array.isArray(request)) write.request = redactor.jsonPatch(request, isSecret);
  else if (isObject(request)) write.request = redactor.object(withoutServerMetadata(request), isSecret);
}
