import { type Json, type JsonObject, membersOf } from './json.js';

const DONE = /^(succeeded|success(ful)?|completed?|finished|done)$/i;
const FAILED = /^(failed|error|errored|denied)$/i;

function reports({ phase, state, status, conditions }: JsonObject, word: RegExp): boolean {
  const isWord = (value: Json | undefined): boolean => typeof value === 'string' && word.test(value);
  if (isWord(phase) || isWord(state) || isWord(status)) return true;
  return (
    Array.isArray(conditions) && conditions.map(membersOf).some((one) => one.status === 'True' && isWord(one.type))
  );
}

/** Whether the object says, in one of the usual ways, that its work has come to a good end. */
export function isFinished(body: JsonObject | undefined): boolean {
  const report = membersOf(body?.status ?? body?.data);
  const endedAt = report.completionTime ?? report.completionTimestamp ?? report.completedAt ?? report.finishedAt;
  return endedAt ? !reports(report, FAILED) : reports(report, DONE);
}

/** Whether the object says that it has failed. */
export function hasFailed(body: JsonObject | undefined): boolean {
  return reports(membersOf(body?.status), FAILED);
}
