// An event's outline is its text without what differs from one request to the next: the audit ID, the timestamps,
// and the versions and times that the server keeps in an object's metadata. Heartbeats and the rounds of a fight
// repeat their outlines.
import { afterValue, LONGEST_LINE, pairBrackets } from './brackets';
import { areEqual, byteAt, COLON, COMMA, copy, LEFT_BRACE, LEFT_BRACKET, LINE_FEED, reserve } from './bytes';
import { visit } from './cache';
import { Lookup } from './protocol';
import { timeAt } from './time';
import { after, afterByte, afterPlainString, afterString, contains, isDigit, Literal, NOWHERE } from './tokens';

const AUDIT_ID = new Literal('"auditID":');
const URI = new Literal('"requestURI":');
const OBJECT_REF = new Literal('"objectRef":');
const REQUEST = new Literal('"requestObject":');
const RESPONSE = new Literal('"responseObject":');
const RECEIVED_TIME = new Literal('"requestReceivedTimestamp":');
const STAGE_TIME = new Literal('"stageTimestamp":');
const ANNOTATIONS = new Literal('"annotations":');
const METADATA = new Literal('"metadata":');
const VERSION = new Literal('"resourceVersion":');
const GENERATION = new Literal('"generation":');
const MANAGED_FIELDS = new Literal('"managedFields":');
const TIME = new Literal('"time":');
const FIELD_MANAGER = new Literal('fieldManager=');
const MUTATED = new Literal('mutated\\":true');

enum Place {
  Event = 0,
  ObjectRef = 1,
  Body = 2,
  Metadata = 3,
  ManagedEntry = 4,
}

/** A last byte that keeps these apart in the cache, from each other and from JSON. */
enum Sort {
  Whole = 0,
  /** An update that leaves the version as it was, which is read differently. */
  NoOp = 1,
  Head = 2,
}

const OUTLINE = reserve(LONGEST_LINE);
/** The positions of the values that no other event has, in order, and then the end of the line. */
export const UNIQUE_VALUES = reserve(LONGEST_LINE);

let copiedUpTo: usize = 0;
let outlineEnd: usize = 0;
let uniqueEnd: usize = 0;
export let time: f64 = 0;
export let stageTime: f64 = 0;
export let auditID = NOWHERE;
export let basedOn = NOWHERE;
export let version = NOWHERE;
export let line = NOWHERE;
export let requestBody = NOWHERE;
export let responseBody = NOWHERE;
/** Those of the response. */
export let managedFields = NOWHERE;
/** It may be an apply, whose write tells who owns what since when. The times of managers are then outlined too. */
export let needsManagers = false;
let namesManager = false;
let isMutated = false;
let isInResponse = false;
/** The part of the outline that has the bodies and their keys. */
let bodiesStart: usize = 0;
let bodiesEnd: usize = 0;

/** False unless it looks like a compact event of ordinary size and depth. The byte after it becomes a line feed. */
export function outline(start: usize, length: usize): bool {
  if (length > LONGEST_LINE) return false;
  line = copiedUpTo = start;
  const end = line + length;
  store<u8>(end, LINE_FEED);
  outlineEnd = OUTLINE;
  uniqueEnd = UNIQUE_VALUES;
  time = stageTime = 0;
  needsManagers = namesManager = isMutated = false;
  auditID = basedOn = version = requestBody = responseBody = managedFields = bodiesStart = bodiesEnd = NOWHERE;
  if (!pairBrackets(line, end) || afterMembers(line, Place.Event) !== end) return false;
  if (auditID === NOWHERE || time === 0 || stageTime === 0) return false;
  noteUnique(end);
  leaveOut(end, end);
  return true;
}

function isNoOp(): bool {
  return basedOn !== NOWHERE && areEqual(basedOn, version, afterString(basedOn) - basedOn);
}

/** Whether it seems to be an update that was stored as it was sent. */
export function isStoredAsSent(): bool {
  return basedOn !== NOWHERE && version !== NOWHERE && !isNoOp() && !isMutated;
}

export function lookUpOutline(shard: i32): Lookup {
  return lookUpAs(shard, isNoOp() ? Sort.NoOp : Sort.Whole);
}

/** The head is the outline without the bodies. Ask for it last, since it is made in the outline's place. */
export function lookUpHead(shard: i32): Lookup {
  if (bodiesStart !== NOWHERE) outlineEnd = copy(bodiesStart, bodiesEnd, outlineEnd - bodiesEnd);
  return lookUpAs(shard, Sort.Head);
}

/** The shard tells what no line does: its cluster. */
function lookUpAs(shard: i32, sort: Sort): Lookup {
  store<i32>(outlineEnd, shard);
  store<u8>(outlineEnd, sort, sizeof<i32>());
  return visit(OUTLINE, outlineEnd + sizeof<i32>() + 1 - OUTLINE);
}

function afterMembers(start: usize, place: Place): usize {
  const end = afterValue(start);
  if (byteAt(start) !== LEFT_BRACE || end === start + 2) return end;
  let at = start;
  do {
    const key = at + 1;
    const value = afterByte(afterPlainString(key), COLON);
    at = afterMember(key, value, place);
  } while (byteAt(at) === COMMA);
  return at + 1 === end ? end : NOWHERE;
}

function afterMember(key: usize, value: usize, place: Place): usize {
  switch (place) {
    case Place.Event:
      return afterEventMember(key, value);
    case Place.ObjectRef:
      if (!isKey(key, value, VERSION)) break;
      basedOn = value;
      return afterUnique(value);
    case Place.Body:
      if (isKey(key, value, METADATA)) return afterMembers(value, Place.Metadata);
      break;
    case Place.Metadata:
      return afterMetadataMember(key, value);
    case Place.ManagedEntry:
      if (isKey(key, value, TIME)) return afterLeftOut(value);
  }
  return afterValue(value);
}

function afterEventMember(key: usize, value: usize): usize {
  if (isKey(key, value, AUDIT_ID)) {
    auditID = value;
    return afterUnique(value);
  }
  if (isKey(key, value, OBJECT_REF)) return basedOn === NOWHERE ? afterMembers(value, Place.ObjectRef) : NOWHERE;
  if (isKey(key, value, RECEIVED_TIME)) {
    time = timeAt(value);
    return time > 0 ? afterUnique(value) : NOWHERE;
  }
  if (isKey(key, value, STAGE_TIME)) {
    stageTime = timeAt(value);
    return stageTime > 0 ? afterUnique(value) : NOWHERE;
  }
  isInResponse = isKey(key, value, RESPONSE);
  if (isInResponse || isKey(key, value, REQUEST)) return afterBody(key, value);
  const end = afterValue(value);
  if (isKey(key, value, URI)) namesManager = contains(value, end, FIELD_MANAGER);
  if (isKey(key, value, ANNOTATIONS)) isMutated = contains(value, end, MUTATED);
  return end;
}

/** Each may come once, and no other member between them. */
function afterBody(key: usize, value: usize): usize {
  if ((isInResponse ? responseBody : requestBody) !== NOWHERE) return NOWHERE;
  const comma = placeInOutline(key - 1);
  if (bodiesStart === NOWHERE) bodiesStart = comma;
  else if (comma !== bodiesEnd) return NOWHERE;
  if (isInResponse) responseBody = value;
  else requestBody = value;
  const end = afterMembers(value, Place.Body);
  bodiesEnd = placeInOutline(end);
  return end;
}

function placeInOutline(position: usize): usize {
  return outlineEnd + (position - copiedUpTo);
}

function afterMetadataMember(key: usize, value: usize): usize {
  if (isKey(key, value, VERSION)) {
    if (isInResponse) version = value;
    return afterUnique(value);
  }
  if (isKey(key, value, GENERATION)) return afterGeneration(value);
  return isKey(key, value, MANAGED_FIELDS) ? afterManagedFields(value) : afterValue(value);
}

function isKey(key: usize, value: usize, literal: Literal): bool {
  return value - key === literal.length && after(key, literal) !== NOWHERE;
}

function afterManagedFields(start: usize): usize {
  const end = afterValue(start);
  if (isInResponse) {
    managedFields = start;
    needsManagers = namesManager && basedOn === NOWHERE;
    if (needsManagers) return end;
  }
  if (byteAt(start) !== LEFT_BRACKET || end === start + 2) return end;
  let at = start;
  do at = afterMembers(at + 1, Place.ManagedEntry);
  while (byteAt(at) === COMMA);
  return at + 1 === end ? end : NOWHERE;
}

/** The first digit stands for all, so that what is left out cannot make a number invalid. */
function afterGeneration(start: usize): usize {
  if (!isDigit(byteAt(start)) || byteAt(start) === 0x30) return afterValue(start);
  let end = start;
  while (isDigit(byteAt(end))) end++;
  leaveOut(start, end);
  store<u8>(outlineEnd++, 0x31);
  return end;
}

function afterUnique(start: usize): usize {
  noteUnique(start);
  return afterLeftOut(start);
}

function noteUnique(position: usize): void {
  store<usize>(uniqueEnd, position);
  uniqueEnd += sizeof<usize>();
}

/** A plain string that is not empty. Its quotes stay in the outline. */
function afterLeftOut(start: usize): usize {
  const end = afterPlainString(start);
  if (end <= start + 2) return NOWHERE;
  leaveOut(start + 1, end - 1);
  return end;
}

function leaveOut(start: usize, end: usize): void {
  outlineEnd = copy(outlineEnd, copiedUpTo, start - copiedUpTo);
  copiedUpTo = end;
}
