import { hasTrait, isAutoscaler, isCommandLine } from '../../controllers/recognise.js';
import type { Episode } from '../../detect/episode.js';
import { builtInController } from '../../kubernetes/actor.js';
import type { ObjectId } from '../../kubernetes/identity.js';

const AGGREGATOR = 'clusterrole-aggregation-controller';

/** Without bodies no field is known, and the parties alone must point to it. */
function mayBeOn({ kind, fields }: Episode, pattern: RegExp): boolean {
  return kind === 'ping-pong' && (fields.size === 0 || [...fields.keys()].some((path) => pattern.test(path)));
}

export function aggregatedClusterRole(episode: Episode, { resource }: ObjectId): boolean {
  const isAggregated =
    episode.body?.aggregationRule !== undefined ||
    episode.parties.some((party) => party.manager === AGGREGATOR || builtInController(party) === AGGREGATOR);
  return resource === 'clusterroles' && isAggregated && mayBeOn(episode, /^\.rules\b/);
}

export function autoscaledReplicas(episode: Episode): boolean {
  const hasScaler = episode.parties.some(
    (party) => isAutoscaler(party) || (party.mode === 'scale' && !isCommandLine(party)),
  );
  return hasScaler && mayBeOn(episode, /^\.spec\.replicas$/);
}

export function injectedField(episode: Episode, { resource }: ObjectId): boolean {
  if (episode.fields.size > 0 && mayBeOn(episode, /\.caBundle$/)) return true;
  const hasInjector = episode.parties.some(({ manager }) => hasTrait(manager, 'injects'));
  const isTarget =
    episode.fields.size > 0 || /webhookconfigurations$|^(apiservices|customresourcedefinitions)$/.test(resource);
  return hasInjector && isTarget && mayBeOn(episode, /Selector|ca[.-]|cert/i);
}
