import type { Kind } from '../../model/incident.js';
import type { KindWording } from '../wording.js';
import { duplicateResource } from './duplicate-resource.js';
import { createStorm, retryStorm, runawayGrowth } from './excess.js';
import { drift, willFight } from './forecasts.js';
import { leftoverFields } from './leftover-fields.js';
import { recreateLoop } from './recreate-loop.js';
import { replacementLoop } from './replacement-loop.js';
import { churn, flapping, hotLoop, pingPong } from './rewrites.js';

export const KINDS: Record<Kind, KindWording> = {
  churn,
  'create-storm': createStorm,
  drift,
  'duplicate-resource': duplicateResource,
  flapping,
  'hot-loop': hotLoop,
  'leftover-fields': leftoverFields,
  'ping-pong': pingPong,
  'recreate-loop': recreateLoop,
  'replacement-loop': replacementLoop,
  'retry-storm': retryStorm,
  'runaway-growth': runawayGrowth,
  'will-fight': willFight,
};
