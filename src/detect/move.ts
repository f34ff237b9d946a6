import { createHash } from 'node:crypto';
import type { FieldChange } from '../kubernetes/diff.js';
import { differsOnlyInTimestamps, isEquivalent, isReordering } from '../kubernetes/equivalence.js';
import { canonicalText, type Json } from '../kubernetes/json.js';
import type { FieldPath } from '../kubernetes/path.js';
import { previewAgainst } from '../kubernetes/preview.js';
import { gaps, share } from './series.js';
import type { Step } from './step.js';

/** How little two values differ, if they differ little. */
export type Likeness = 'order-only' | 'equivalent-values' | 'timestamp-only';

/** One write's change to one field. */
export interface Move {
  step: Step;
  /** Fingerprints of the values; `ABSENT` for none. */
  before: string;
  after: string;
  /** A preview of the new value. */
  text: string;
  likeness?: Likeness;
}

export interface FieldEvidence {
  path: FieldPath;
  moves: Move[];
  /** A preview of the stored value, where the moves were asked for and never stored. */
  kept?: string;
}

export const ABSENT = '';
const LONGEST_PLAIN_FINGERPRINT = 28;

export function fingerprint(value: Json | undefined): string {
  const text = canonicalText(value);
  return text.length <= LONGEST_PLAIN_FINGERPRINT ? text : `#${createHash('sha1').update(text).digest('base64')}`;
}

function likenessOf({ before, after }: FieldChange): Likeness | undefined {
  if (differsOnlyInTimestamps(before, after)) return 'timestamp-only';
  if (isEquivalent(before, after)) return 'equivalent-values';
  return isReordering(before, after) ? 'order-only' : undefined;
}

export function toMove(change: FieldChange, step: Step): Move {
  return {
    step,
    before: fingerprint(change.before),
    after: fingerprint(change.after),
    text: previewAgainst(change.after, change.before),
    likeness: likenessOf(change),
  };
}

/** A field that only records that something else changed. */
export function isFollower(path: FieldPath): boolean {
  const leaf = path.at(-1);
  return (
    typeof leaf === 'string' &&
    /last-?applied|^observedGeneration$|^deployment\.kubernetes\.io\/revision$|\.template\.generation$/i.test(leaf)
  );
}

/** Whether each change is undone at once and the field then rests, as when one run writes an object twice. */
export function comesInPairs(moves: readonly Move[]): boolean {
  const stays = gaps(moves.map(({ step }) => step.time));
  const isBrief = (stay: number, i: number): boolean => stay * 5 < Math.max(stays[i - 1] ?? 0, stays[i + 1] ?? 0);
  return share(stays, isBrief) >= 0.4;
}
