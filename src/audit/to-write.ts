import type { WriteMode } from '../kubernetes/actor.js';
import { deployToolOf } from '../kubernetes/deploy-tools.js';
import type { ObjectId } from '../kubernetes/identity.js';
import { asText, isObject, type Json, type JsonObject, membersOf, objectsAt, textAt } from '../kubernetes/json.js';
import { byText } from '../memo.js';
import { readActor } from './actor.js';
import { asObject, lastAppliedOf, readOwnership, replicasOfScale, withoutServerMetadata } from './bodies.js';
import { readMutations } from './mutations.js';
import { readParents } from './parents.js';
import type { AuditRecord } from './record.js';
import type { Redactor } from './redact.js';
import { readRejection } from './rejection.js';
import { parseTimestamp } from './timestamp.js';
import type { Verb, Write } from './write.js';

const VERBS = new Set<unknown>(['create', 'update', 'patch', 'delete', 'deletecollection']);
// Other subresources (`binding`, `token`, `eviction`, `exec`, `proxy`) take and return something else.
const PARTS_OF_THE_OBJECT = new Set(['', 'status', 'scale', 'finalize', 'approval', 'resize', 'ephemeralcontainers']);
const END_OF_TIME = Date.UTC(10_000, 0);

interface Query {
  fieldManager?: string;
  isForced: boolean;
  isDryRun: boolean;
}

const readQuery = byText((text): Query => {
  const query = new URLSearchParams(text);
  return {
    fieldManager: query.get('fieldManager') ?? undefined,
    isForced: query.has('force'),
    isDryRun: query.has('dryRun'),
  };
});

export function isPartOfObject(subresource: string): boolean {
  return PARTS_OF_THE_OBJECT.has(subresource);
}

export function isCompletedWrite(event: JsonObject): boolean {
  return event.stage === 'ResponseComplete' && VERBS.has(event.verb);
}

function statusCode(event: JsonObject): number {
  const code = membersOf(event.responseStatus).code;
  const number = typeof code === 'object' ? Number.NaN : Number(code);
  return Number.isSafeInteger(number) ? number : 200;
}

function timeOf(value: Json | undefined): number | undefined {
  const time = typeof value === 'string' ? parseTimestamp(value) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}

export function eventTime({ event, envelopeTime }: AuditRecord): number | undefined {
  const time =
    timeOf(event.requestReceivedTimestamp) ?? timeOf(event.stageTimestamp) ?? timeOf(event.timestamp) ?? envelopeTime;
  return time !== undefined && time > 0 && time < END_OF_TIME ? Math.floor(time) : undefined;
}

/** Reads a completed write that arrived at `time`. Undefined when the request addressed no resource. */
export function toWrite(record: AuditRecord, time: number, cluster: string, redactor: Redactor): Write | undefined {
  const { event } = record;
  const reference = membersOf(event.objectRef);
  const subresource = asText(reference.subresource) ?? '';
  const code = statusCode(event);
  const rejected = code >= 300;
  const isDelete = event.verb === 'delete' || event.verb === 'deletecollection';
  const hasBodies = isPartOfObject(subresource) && event.verb !== 'deletecollection';
  const request = hasBodies && !isDelete ? event.requestObject : undefined;
  const response = hasBodies && !rejected ? asObject(event.responseObject) : undefined;
  const body = response ?? (event.verb === 'patch' ? undefined : asObject(request));
  const object = readObjectId(event, cluster, body ?? request);
  if (!object) return undefined;

  const uri = asText(event.requestURI) ?? '';
  const query = readQuery(uri.includes('?') ? uri.slice(uri.indexOf('?')) : '');
  const actor = readActor(event, isDelete ? undefined : query.fieldManager, body ?? request);
  const deleteOptions = isDelete ? membersOf(event.requestObject).dryRun : undefined;
  const metadata = membersOf(response?.metadata);
  const mutations = readMutations(event);
  const parents = readParents(object, subresource === 'scale' ? undefined : (body ?? asObject(request)));
  // Every member is set, so that all writes have one shape, which V8 reads much faster than many.
  const write: Write = {
    auditID: asText(event.auditID) ?? '',
    time,
    completedAt: Math.max(time, timeOf(event.stageTimestamp) ?? time),
    object,
    subresource,
    verb: code === 201 ? 'create' : (event.verb as Verb),
    mode: subresource === 'scale' ? 'scale' : readMode(event, query, actor.manager, response),
    actor,
    bytes: record.bytes,
    dryRun: query.isDryRun || (Array.isArray(deleteOptions) && deleteOptions.length > 0) || undefined,
    rejection: rejected ? readRejection(event, code) : undefined,
    basedOn: event.verb === 'update' ? asText(reference.resourceVersion) : undefined,
    uid: asText(metadata.uid),
    version: asText(metadata.resourceVersion),
    mutations: mutations.length > 0 ? mutations : undefined,
    parents: parents.length > 0 ? parents : undefined,
    response: undefined,
    request: undefined,
    ownership: undefined,
  };
  // An Event is only ever counted, and its message may quote anything.
  if (!rejected && !isDelete && object.resource !== 'events') attachBodies(write, request, response, redactor);
  return write;
}

export function readObjectId(event: JsonObject, cluster: string, body?: Json): ObjectId | undefined {
  const reference = membersOf(event.objectRef);
  const resource = asText(reference.resource);
  if (!resource) return undefined;
  const group = asText(reference.apiGroup) ?? '';
  const isNamespace = group === '' && resource === 'namespaces';
  return {
    cluster,
    group,
    resource,
    namespace: isNamespace ? '' : (asText(reference.namespace) ?? ''),
    name:
      asText(reference.name) ??
      textAt(body, 'metadata', 'name') ??
      // A refused create never gets its name; its prefix is all there is to tell retries of it from others.
      (statusCode(event) >= 300 ? textAt(body, 'metadata', 'generateName') : '') ??
      '',
  };
}

/** The log does not record a patch's type, so an apply is recognised by its traces. */
function readMode(event: JsonObject, query: Query, manager: string, response?: JsonObject): WriteMode {
  if (event.verb === 'delete' || event.verb === 'deletecollection') return 'delete';
  if (event.verb === 'update') return 'update';
  const request = event.requestObject;
  const sendsManifest = lastAppliedOf(request) !== undefined;
  if (event.verb === 'create') return sendsManifest ? 'client-side-apply' : 'create';
  const entries = objectsAt(response, 'metadata', 'managedFields').filter((entry) => entry.manager === manager);
  const looksApplied = textAt(request, 'apiVersion') !== undefined && textAt(request, 'kind') !== undefined;
  const neverApplied = entries.length > 0 && entries.every((entry) => entry.operation !== 'Apply');
  if (query.isForced || (looksApplied && query.fieldManager !== undefined && !neverApplied)) return 'server-side-apply';
  // Correcting drift leaves the annotation as it is, so the patch need not mention it.
  const keepsManifest = deployToolOf(manager) === 'argocd' && lastAppliedOf(response) !== undefined;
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
    const hasNewManifest = write.verb === 'patch' && lastAppliedOf(request) !== undefined;
    if (write.mode.endsWith('-apply')) write.ownership = readOwnership(response, redactor, isSecret, hasNewManifest);
  }
  // The request is the evidence when the server did not store what was sent. An update that moved the version did.
  const stored =
    write.verb === 'create' || (write.verb === 'update' && write.basedOn && write.basedOn !== write.version);
  if (response && stored && !write.mutations && !write.ownership) return;
  if (Array.isArray(request)) write.request = redactor.jsonPatch(request, isSecret);
  else if (isObject(request)) write.request = redactor.object(withoutServerMetadata(request), isSecret);
}
