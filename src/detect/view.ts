import { isPartOfObject } from '../audit/to-write.js';
import type { Write } from '../audit/write.js';
import type { Outcome } from '../incident/incident.js';
import { diff, type FieldChange } from '../kubernetes/diff.js';
import { isEquivalent } from '../kubernetes/equivalence.js';
import { compareVersions } from '../kubernetes/identity.js';
import { dig, isObject, type JsonObject } from '../kubernetes/json.js';
import { applyPatch } from '../kubernetes/patch.js';

/** What the log has shown of an object so far. */
export interface ObjectView {
  body?: JsonObject;
  /** `body` holds only what patches have set, so an absent field is unknown. */
  partial?: boolean;
  uid?: string;
  version?: string;
  basedOn?: string;
  /** A write without a body may have changed this part, so differences there cannot be put down to the next writer. */
  statusUnseen?: boolean;
  restUnseen?: boolean;
}

export interface Observation {
  outcome: Outcome;
  changes: FieldChange[];
  /** How the log showed a successful write: by its result, by its request only, or not at all. */
  sight?: 'response' | 'request' | 'none';
  /** This update was based on the same version as the one before, which therefore stored nothing. */
  followsNoOp?: boolean;
}

const NO_CHANGES: FieldChange[] = [];

/** Works out what `write` did to the object, and brings `view` up to date. */
export function observe(view: ObjectView, write: Write): Observation {
  if (write.rejection) return { outcome: 'rejected', changes: NO_CHANGES };
  if (write.dryRun) return { outcome: 'dry-run', changes: NO_CHANGES };
  if (!isPartOfObject(write.subresource)) return { outcome: 'unknown', changes: NO_CHANGES };
  const isDelete = write.mode === 'delete';
  if (isDelete || write.verb === 'create' || (write.uid && view.uid && write.uid !== view.uid))
    Object.assign(view, emptyView());
  if (isDelete) return { outcome: 'changed', changes: NO_CHANGES };

  const observation = write.response ? observeResponse(view, write, write.response) : observeRequest(view, write);
  if (write.verb === 'create') observation.outcome = 'changed';
  return observation;
}

export function emptyView(): ObjectView {
  const none = undefined;
  return { body: none, partial: none, uid: none, version: none, basedOn: none, statusUnseen: none, restUnseen: none };
}

function observeResponse(view: ObjectView, write: Write, response: JsonObject): Observation {
  const { version } = write;
  const order = version && view.version ? compareVersions(version, view.version) : undefined;
  // Overtaken by a later write. Taking its version makes the next write count, even if versions restarted for good.
  if (order !== undefined && order < 0) {
    view.version = version;
    return { outcome: 'unknown', changes: NO_CHANGES, sight: 'response' };
  }
  const isNoOp = order === 0 || (version !== undefined && version === write.basedOn);
  const wasCurrent = order !== undefined && !view.restUnseen && !view.statusUnseen;
  const changes = write.mode === 'scale' ? rescale(view, response) : replaceBody(view, response, false);
  view.uid = write.uid;
  view.version = version;
  if (isNoOp) return { outcome: 'no-op', changes: NO_CHANGES, sight: 'response' };
  if (!changes) return { outcome: 'unknown', changes: NO_CHANGES, sight: 'none' };
  const moved = changes.length > 0 || wasCurrent || write.basedOn !== undefined;
  return { outcome: moved ? 'changed' : 'unknown', changes, sight: 'response' };
}

function observeRequest(view: ObjectView, write: Write): Observation {
  const followsNoOp = write.basedOn !== undefined && write.basedOn === view.basedOn;
  if (write.basedOn !== undefined) view.basedOn = write.basedOn;
  view.version = undefined;
  // The server stores a built-in quantity in its own spelling, whichever was sent.
  const changes = predictChanges(view, write)?.filter(
    ({ before, after }) => !isBuiltIn(write) || !isEquivalent(before, after),
  );
  if (changes) return { outcome: changes.length > 0 ? 'changed' : 'unknown', changes, sight: 'request', followsNoOp };
  view[write.subresource === 'status' ? 'statusUnseen' : 'restUnseen'] = true;
  return { outcome: 'unknown', changes: NO_CHANGES, sight: 'none', followsNoOp };
}

function predictChanges(view: ObjectView, write: Write): FieldChange[] | undefined {
  const { request } = write;
  if (request === undefined) return undefined;
  if (write.mode === 'scale') return isObject(request) ? rescale(view, request) : undefined;
  const known = view.body ?? {};
  const partial = !view.body || view.partial === true;
  if (write.verb === 'patch') return replaceBody(view, requestedBody(known, write), partial);
  if (!isObject(request)) return undefined;
  // An update of `/status` changes nothing else, and any other leaves the status alone.
  const isStatus = write.subresource === 'status';
  const { status } = isStatus ? request : known;
  const { status: _, ...rest } = isStatus && view.body ? known : request;
  return replaceBody(view, { ...rest, ...(status !== undefined && { status }) }, isStatus && partial && !!view.body);
}

/** The object as `write` asked for it to be, given that it was `current`. */
export function requestedBody(current: JsonObject, write: Write): JsonObject {
  if (write.verb !== 'patch') return isObject(write.request) ? write.request : current;
  // Only built-in groups take strategic patches.
  return applyPatch(current, write.request ?? {}, write.mode === 'server-side-apply' || isBuiltIn(write));
}

function isBuiltIn({ object: { group } }: Write): boolean {
  return !group.includes('.') || group.endsWith('.k8s.io');
}

/** Undefined for a custom resource that keeps its replicas under another name, which the log does not tell. */
function rescale(view: ObjectView, scale: JsonObject): FieldChange[] | undefined {
  const before = dig(view.body, 'spec', 'replicas');
  if (view.body && !view.partial && before === undefined) {
    view.restUnseen = true;
    return undefined;
  }
  const after = dig(scale, 'spec', 'replicas');
  view.partial ||= !view.body;
  view.body = applyPatch(view.body ?? {}, scale, false);
  return before === undefined || before === after || view.restUnseen
    ? []
    : [{ path: ['spec', 'replicas'], before, after }];
}

function replaceBody(view: ObjectView, body: JsonObject, partial: boolean): FieldChange[] {
  const isAttributable = ({ path, before }: FieldChange): boolean => {
    if (path[0] === 'apiVersion' || path[0] === 'kind') return false;
    if (view.partial && !partial && before === undefined) return false;
    return !(path[0] === 'status' ? view.statusUnseen : view.restUnseen);
  };
  // Two API versions of one object may spell the same content differently.
  const comparable = view.body && (view.partial || view.body.apiVersion === body.apiVersion);
  const changes = comparable ? diff(view.body, body).filter(isAttributable) : [];
  view.body = body;
  view.partial = partial;
  view.statusUnseen = false;
  view.restUnseen = false;
  return changes;
}
