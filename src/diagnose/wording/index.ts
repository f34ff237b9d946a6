import type { Kind } from '../../model/incident.js';
import type { Cause } from '../../model/situation.js';
import { aggregatedClusterRole } from './causes/aggregated-clusterrole.js';
import { autoscaledReplicas } from './causes/autoscaled-replicas.js';
import { competingReplicas } from './causes/competing-replicas.js';
import { conflicts } from './causes/conflicts.js';
import { duplicateManifest } from './causes/duplicate-manifest.js';
import { equivalentValues } from './causes/equivalent-values.js';
import { injectedField } from './causes/injected-field.js';
import { mutatingWebhook } from './causes/mutating-webhook.js';
import { noOp } from './causes/no-op.js';
import { orderOnly } from './causes/order-only.js';
import { regeneratedValue } from './causes/regenerated-value.js';
import { rejected } from './causes/rejected.js';
import { sharedOwnership } from './causes/shared-ownership.js';
import { timestampOnly } from './causes/timestamp-only.js';
import { createStorm } from './kinds/create-storm.js';
import { drift } from './kinds/drift.js';
import { duplicateResource } from './kinds/duplicate-resource.js';
import { flapping } from './kinds/flapping.js';
import { hotLoop } from './kinds/hot-loop.js';
import { leftoverFields } from './kinds/leftover-fields.js';
import { pingPong } from './kinds/ping-pong.js';
import { recreateLoop } from './kinds/recreate-loop.js';
import { retryStorm } from './kinds/retry-storm.js';
import { runawayGrowth } from './kinds/runaway-growth.js';
import { willFight } from './kinds/will-fight.js';
import type { CauseWording, KindWording } from './wording.js';

export const KINDS: Record<Kind, KindWording> = {
  'create-storm': createStorm,
  drift,
  'duplicate-resource': duplicateResource,
  flapping,
  'hot-loop': hotLoop,
  'leftover-fields': leftoverFields,
  'ping-pong': pingPong,
  'recreate-loop': recreateLoop,
  'retry-storm': retryStorm,
  'runaway-growth': runawayGrowth,
  'will-fight': willFight,
};

export const CAUSES: Record<Cause, CauseWording> = {
  'aggregated-clusterrole': aggregatedClusterRole,
  'autoscaled-replicas': autoscaledReplicas,
  'competing-replicas': competingReplicas,
  conflicts,
  'duplicate-manifest': duplicateManifest,
  'equivalent-values': equivalentValues,
  'injected-field': injectedField,
  'mutating-webhook': mutatingWebhook,
  'no-op': noOp,
  'order-only': orderOnly,
  'regenerated-value': regeneratedValue,
  rejected,
  'shared-ownership': sharedOwnership,
  'timestamp-only': timestampOnly,
};
