// The evidence for excusing one writer's steady writes to one object.
import { isAutoscaler } from '../../controllers/recognise.js';
import { isControlPlane } from '../../kubernetes/actor.js';
import { formatPath } from '../../kubernetes/path.js';
import type { Context } from '../context.js';
import type { FieldEvidence } from '../move.js';
import { countBy, latestGaps, median, share } from '../series.js';
import type { Step } from '../step.js';
import { STREAKS } from '../thresholds.js';
import { isMeasurement, isProgress, type Trend } from '../trend.js';
import { isDerived, wordsOf } from './fields.js';
import { EXCUSES, type ExcuseName, thatHold } from './table.js';

const LOCK_WORD = /\b(leader|(leader)?election|lock|lease|renew)\b/;

/** Old clients renew a leader lock in a ConfigMap or Endpoints, by default every two seconds. */
export function isLock(steps: readonly Step[], fields: readonly FieldEvidence[], { object, step }: Context): boolean {
  const { resource, name } = object.id;
  if (resource === 'leases') return true;
  if (resource !== 'configmaps' && resource !== 'endpoints') return false;
  if (step.sight !== 'none') {
    const isRenewal = ({ path, moves }: FieldEvidence): boolean =>
      moves.at(-1)?.likeness === 'timestamp-only' && LOCK_WORD.test(wordsOf(`${name} ${formatPath(path)}`));
    return fields.length > 0 && fields.every(isRenewal);
  }
  if (step.verb !== 'update') return false;
  if (LOCK_WORD.test(wordsOf(`${name} ${step.writer.userAgent}`))) return true;
  const period = median(latestGaps(steps, STREAKS.recentWrites));
  return period > 1700 && period < 2600 && steps.every(({ stored }) => stored);
}

/** `moving` are the fields that the latest writes changed. */
export function excusesForStreak(steps: readonly Step[], moving: readonly Trend[], context: Context): ExcuseName[] {
  const { object, step } = context;
  const latest = steps.slice(-STREAKS.recentWrites);
  return [
    ...thatHold({
      'control-plane': isControlPlane(step.writer),
      'derived-state': isDerived(object.id) && share(latest, ({ futile }) => futile === true) < 0.5,
      'dry-run': share(latest, ({ outcome }) => outcome === 'dry-run') >= 0.9,
      autoscaling: step.writer.mode === 'scale' || isAutoscaler(step.writer),
      'leader-lock': isLock(steps, moving, context),
      progress: moving.some((trend) => isProgress(trend, object.view.body)),
      measurement: moving.some(isMeasurement),
    }),
    ...inherited(latest),
  ];
}

/** What a known kind was excused by for many of these same writes. Its ceiling now holds for all of them. */
function inherited(steps: readonly Step[]): ExcuseName[] {
  return [...countBy(steps, ({ excusedBy }) => excusedBy)].flatMap(([name, writes]) =>
    name && EXCUSES[name].ceilingPerMinute !== undefined && writes >= steps.length / 4 ? name : [],
  );
}
