import { ABSENT, type FieldEvidence } from '../detect/move.js';
import { isWriteOf, type Writer } from '../detect/step.js';
import type { Party } from '../model/situation.js';

/** The writer as a party, with what it does to the field. That decides which side a fix addresses, and how. */
export function withHabits(writer: Writer, field: FieldEvidence | undefined): Party {
  const values = field?.moves.filter(({ step }) => isWriteOf(writer, step.writer)).map(({ after }) => after) ?? [];
  return {
    ...writer,
    removes: values.length > 0 && values.every((value) => value === ABSENT),
    generates: values.length > 1 && new Set(values).size === values.length,
  };
}
