import { type Json, type JsonObject, membersOf } from './json.js';

const DONE = /^(succeeded|success(ful)?|completed?|finished|done)$/i;

function saysDone(value: Json | undefined): boolean {
  return typeof value === 'string' && DONE.test(value);
}

/** Whether the object says, in one of the usual ways, that its work has come to an end. */
export function isFinished(body: JsonObject | undefined): boolean {
  const report = membersOf(body?.status ?? body?.data);
  const { phase, state, status, conditions } = report;
  if (saysDone(phase) || saysDone(state) || saysDone(status)) return true;
  if (report.completionTime || report.completionTimestamp || report.completedAt || report.finishedAt) return true;
  return (
    Array.isArray(conditions) && conditions.map(membersOf).some((one) => one.status === 'True' && saysDone(one.type))
  );
}
