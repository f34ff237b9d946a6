import type { Episode } from '../../detect/episode.js';
import type { ObjectId } from '../../kubernetes/identity.js';
import type { Cause } from '../../model/situation.js';
import { aggregatedClusterRole, autoscaledReplicas, injectedField } from './by-field.js';
import { competingReplicas, duplicateManifest, sharedOwnership } from './by-parties.js';
import { byLikeness, noOp, regeneratedValue } from './by-values.js';

type Test = (episode: Episode, object: ObjectId) => boolean;

// Where several fit, the first wins: the webhook, then who is fighting, then which field, then how the values differ.
const CAUSES: readonly [Cause, Test][] = [
  ['mutating-webhook', ({ details }) => details.webhook !== undefined],
  ['conflicts', ({ details }) => details.rejection?.code === 409],
  ['rejected', ({ details }) => details.rejection !== undefined],
  ['competing-replicas', competingReplicas],
  ['shared-ownership', sharedOwnership],
  ['duplicate-manifest', duplicateManifest],
  ['aggregated-clusterrole', aggregatedClusterRole],
  ['autoscaled-replicas', autoscaledReplicas],
  ['injected-field', injectedField],
  ['order-only', byLikeness('order-only')],
  ['equivalent-values', byLikeness('equivalent-values')],
  ['timestamp-only', byLikeness('timestamp-only')],
  ['regenerated-value', regeneratedValue],
  ['no-op', noOp],
];

export function findCause(episode: Episode, object: ObjectId): Cause | null {
  return CAUSES.find(([, fits]) => fits(episode, object))?.[0] ?? null;
}
