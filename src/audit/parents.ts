import { groupOf, type ObjectId, resourceOfKind } from '../kubernetes/identity.js';
import { dig, type Json, objectsAt, textAt } from '../kubernetes/json.js';
import type { Parent } from './write.js';

// The alphabet of generated suffixes and template hashes has no vowels, so ordinary words do not match.
const POD_OF_REPLICA_SET = /^(.+-[b-df-hj-np-tv-xz24-9]{6,10})-[b-df-hj-np-tv-xz24-9]{5}$/;
const REPLICA_SET_OF_DEPLOYMENT = /^(.+)-[b-df-hj-np-tv-xz24-9]{6,10}$/;

/** The objects that cause writes to this one, in its own namespace, the likeliest first. */
export function readParents(object: ObjectId, body: Json | undefined): Parent[] {
  const named = (group: string, resource: string, name: string | undefined): Parent[] =>
    name ? [{ object: { ...object, group, resource, name } }] : [];
  const referenced = (reference: Json | undefined): Parent[] =>
    named(
      groupOf(textAt(reference, 'apiVersion') ?? ''),
      resourceOfKind(textAt(reference, 'kind') ?? ''),
      textAt(reference, 'name'),
    );
  const references = objectsAt(body, 'metadata', 'ownerReferences');
  const reference = references.find((candidate) => candidate.controller === true) ?? references[0];
  const owner = referenced(reference).map((parent) => ({
    ...parent,
    uid: textAt(reference, 'uid') ?? '',
    kind: textAt(reference, 'kind') ?? '',
  }));

  switch (object.resource) {
    case 'events':
      return referenced(dig(body, 'involvedObject') ?? dig(body, 'regarding'));
    case 'horizontalpodautoscalers':
      return [...referenced(dig(body, 'spec', 'scaleTargetRef')), ...owner];
    case 'endpoints': {
      const address = objectsAt(objectsAt(body, 'subsets')[0], 'addresses')[0];
      return [...named('', 'services', object.name), ...referenced(address?.targetRef)];
    }
    case 'endpointslices':
      return [...owner, ...referenced(objectsAt(body, 'endpoints')[0]?.targetRef)];
    case 'pods':
      return body ? owner : named('apps', 'replicasets', POD_OF_REPLICA_SET.exec(object.name)?.[1]);
    case 'replicasets':
      return body ? owner : named('apps', 'deployments', REPLICA_SET_OF_DEPLOYMENT.exec(object.name)?.[1]);
    default:
      return owner;
  }
}
