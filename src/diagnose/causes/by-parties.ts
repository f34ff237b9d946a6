import { hasTrait } from '../../controllers/recognise.js';
import type { Episode } from '../../detect/episode.js';
import { comesInPairs } from '../../detect/move.js';

export function competingReplicas({ kind, parties }: Episode): boolean {
  return kind === 'ping-pong' && parties.every(({ key, pod }) => pod !== undefined && key === parties[0]?.key);
}

export function sharedOwnership({ kind, parties }: Episode): boolean {
  const owners = parties.flatMap(({ owner }) => (owner ? [`${owner.tool}/${owner.namespace}/${owner.name}`] : []));
  return (kind === 'ping-pong' || kind === 'recreate-loop') && new Set(owners).size > 1;
}

export function duplicateManifest({ kind, parties, fields, onStatus }: Episode): boolean {
  const applies = parties.every(({ manager, mode }) => mode.endsWith('-apply') || hasTrait(manager, 'applies'));
  return kind === 'flapping' && !onStatus && applies && [...fields.values()].some(({ moves }) => comesInPairs(moves));
}
