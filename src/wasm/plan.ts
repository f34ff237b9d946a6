// Plans how to make writes from those made before, and from their parts. What is not in the cache is checked here if
// it is a list, a map or a plain string, and otherwise by whoever follows the plan.
import { afterValue, LONGEST_LINE } from './brackets';
import { byteAt, COLON, COMMA, copy, hashOf, LEFT_BRACE, LEFT_BRACKET, reserve } from './bytes';
import { addToCache, clearCache, isCached, isCacheFull, slotOf, visitedSlot } from './cache';
import { INPUT } from './input';
import {
  auditID,
  basedOn,
  isStoredAsSent,
  line,
  lookUpHead,
  lookUpOutline,
  managedFields,
  needsManagers,
  outline,
  requestBody,
  responseBody,
  stageTime,
  time,
  UNIQUE_VALUES,
  version,
} from './outline';
import { BATCH_BYTES, Build, Lookup, NO_SLOT, Omitted, Recipe } from './protocol';
import { afterByte, afterPlainString, afterString, NOWHERE } from './tokens';

// A value takes two bytes or more, with its separator, and four steps at most.
const PLAN_STEPS: usize = 2 * (usize(BATCH_BYTES) + LONGEST_LINE);
export const PLAN = reserve(PLAN_STEPS * sizeof<i32>());

let planEnd = PLAN;
let part = NOWHERE;
let nextUnique: usize = 0;
/** Where the values start that are not wanted, and so not checked either. */
let skipped = NOWHERE;
let alsoSkipped = NOWHERE;

/** Adds a write's steps to the plan. False if the line at `offset` proves to be of another time. */
export function planWrite(offset: usize, length: usize, receivedAt: f64, shard: i32): bool {
  if (isCacheFull()) forget();
  const start = planEnd;
  const isOutlined = outline(INPUT + offset, length);
  if (!isOutlined || stageTime - time > i32.MAX_VALUE) addStep(Recipe.Parse);
  else if (!planOutlined(shard)) {
    // Parts have taken slots, and will not be built.
    planEnd = start;
    forget();
    addStep(Recipe.Parse);
  }
  return !isOutlined || time === receivedAt;
}

/** Returns the number of steps. The next write begins a new plan. */
export function endPlan(): usize {
  const steps = (planEnd - PLAN) / sizeof<i32>();
  planEnd = PLAN;
  return steps;
}

function forget(): void {
  clearCache();
  addStep(Recipe.Forget);
}

function planOutlined(shard: i32): bool {
  const isRepeat = lookUpOutline(shard) === Lookup.Known;
  addStep(isRepeat ? Recipe.Repeat : Recipe.Build);
  addStep(visitedSlot);
  addText(auditID);
  addText(basedOn);
  addText(version);
  addStep(i32(max<f64>(0, stageTime - time)));
  if (isRepeat) return true;

  const isHeadKnown = lookUpHead(shard) === Lookup.Known;
  // Most of a write's bytes are a request that was stored as it was sent, and managers, which only an apply needs.
  const request = isStoredAsSent() ? NOWHERE : requestBody;
  const managers = needsManagers ? NOWHERE : managedFields;
  addStep(visitedSlot);
  addStep((request === requestBody ? 0 : Omitted.Request) | (managers === NOWHERE ? 0 : Omitted.Managers));
  return (
    planPart(isHeadKnown ? NOWHERE : line, requestBody, responseBody) &&
    planPart(request) &&
    planPart(responseBody, managers)
  );
}

/** What is between the quotes, if there is a string. */
function addText(quote: usize): void {
  addBytes(quote + 1, quote === NOWHERE ? 0 : afterString(quote) - quote - 2);
}

/** They go into the plan, so that its reader need not fetch the line from another processor's cache. */
function addBytes(start: usize, length: usize): void {
  addStep(i32(length));
  planEnd = (copy(planEnd, start, length) + sizeof<i32>() - 1) & ~(sizeof<i32>() - 1);
}

function planPart(start: usize, without: usize = NOWHERE, alsoWithout: usize = NOWHERE): bool {
  if (start === NOWHERE) {
    addStep(Build.Nothing);
    return true;
  }
  part = start;
  nextUnique = UNIQUE_VALUES;
  skipped = without;
  alsoSkipped = alsoWithout;
  return planValue(start) !== NOWHERE;
}

/** Returns where the step is, so that it can be filled in later. */
function addStep(step: i32): usize {
  store<i32>(planEnd, step);
  planEnd += sizeof<i32>();
  return planEnd - sizeof<i32>();
}

function planValue(start: usize): usize {
  const end = afterValue(start);
  if (end === NOWHERE) return NOWHERE;
  const mayRecur = uniqueFrom(start) >= end && (skipped < start || skipped >= end);
  const hash = mayRecur ? hashOf(start, end - start) : 0;
  if (mayRecur && isCached(hash, start, end - start)) {
    addStep(slotOf(hash));
    return end;
  }
  const kind = kindOf(start, end);
  addStep(kind);
  const slot = addStep(NO_SLOT);
  if (kind === Build.Text) addText(start);
  else if (kind === Build.Json) addBytes(start, end - start);
  else if (!planChildren(start, end, kind === Build.Map)) return NOWHERE;
  // After its children, as it is built after them: one of them may have the same slot.
  if (mayRecur) store<i32>(slot, addToCache(hash, start, end - start));
  return end;
}

/** Ask in the order of the line. */
function uniqueFrom(position: usize): usize {
  while (load<usize>(nextUnique) < position) nextUnique += sizeof<usize>();
  return load<usize>(nextUnique);
}

function kindOf(start: usize, end: usize): Build {
  if (byteAt(start) === LEFT_BRACE) return Build.Map;
  if (byteAt(start) === LEFT_BRACKET) return Build.List;
  return afterPlainString(start) === end ? Build.Text : Build.Json;
}

/** A head has nothing that is unique to its event. */
function isUnwanted(value: usize): bool {
  return value === skipped || value === alsoSkipped || (part === line && uniqueFrom(value) === value);
}

function planChildren(start: usize, end: usize, haveKeys: bool): bool {
  const count = addStep(0);
  // In ASCII, each closing bracket is the second character after its opening one.
  if (byteAt(end - 1) !== byteAt(start) + 2) return false;
  if (end === start + 2) return true;
  let at = start;
  do {
    at++;
    const value = haveKeys ? afterByte(afterString(at), COLON) : at;
    if (haveKeys && isUnwanted(value)) at = afterValue(value);
    else if (haveKeys && planValue(at) === NOWHERE) return false;
    else {
      at = planValue(value);
      store<i32>(count, load<i32>(count) + 1);
    }
  } while (byteAt(at) === COMMA);
  return at + 1 === end;
}
