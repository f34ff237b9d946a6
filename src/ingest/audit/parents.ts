import { groupOf, type ObjectId, resourceOfKind } from '../../kubernetes/identity.js';
import { asText, dig, isObject, type Json, membersOf, objectsAt } from '../../kubernetes/json.js';
import type { Parent } from '../../model/write.js';

// The alphabet of generated suffixes and template hashes has no vowels, so ordinary words do not match.
const POD_OF_REPLICA_SET = /^(.+-[b-df-hj-np-tv-xz24-9]{6,10})-[b-df-hj-np-tv-xz24-9]{5}$/;
const REPLICA_SET_OF_DEPLOYMENT = /^(.+)-[b-df-hj-np-tv-xz24-9]{6,10}$/;

/** The objects that cause writes to this one, in its own namespace, the likeliest first. */
export function readParents(object: ObjectId, body: Json | undefined): Parent[] {
  const owner = ownerOf(object, body);
  switch (object.resource) {
    case 'events':
      return referenced(object, dig(body, 'involvedObject') ?? dig(body, 'regarding'));
    case 'horizontalpodautoscalers':
      return [...referenced(object, dig(body, 'spec', 'scaleTargetRef')), ...owner];
    case 'endpoints': {
      const address = objectsAt(objectsAt(body, 'subsets')[0], 'addresses')[0];
      return [...named(object, '', 'services', object.name), ...referenced(object, address?.targetRef)];
    }
    case 'endpointslices':
      return [...owner, ...referenced(object, objectsAt(body, 'endpoints')[0]?.targetRef)];
    case 'pods':
      return body ? owner : named(object, 'apps', 'replicasets', POD_OF_REPLICA_SET.exec(object.name)?.[1]);
    case 'replicasets':
      return body ? owner : named(object, 'apps', 'deployments', REPLICA_SET_OF_DEPLOYMENT.exec(object.name)?.[1]);
    default:
      return owner;
  }
}

function named({ cluster, namespace }: ObjectId, group: string, resource: string, name: string | undefined): Parent[] {
  return name ? [{ object: { cluster, group, resource, namespace, name } }] : [];
}

function referenced(object: ObjectId, reference: Json | undefined): Parent[] {
  const { apiVersion, kind, name } = membersOf(reference);
  return named(object, groupOf(asText(apiVersion) ?? ''), resourceOfKind(asText(kind) ?? ''), asText(name));
}

function ownerOf(object: ObjectId, body: Json | undefined): Parent[] {
  const { ownerReferences } = membersOf(membersOf(body).metadata);
  if (!Array.isArray(ownerReferences)) return [];
  const references = ownerReferences.filter(isObject);
  const reference = references.find((candidate) => candidate.controller === true) ?? references[0];
  const [uid, kind] = [asText(reference?.uid) ?? '', asText(reference?.kind) ?? ''];
  return referenced(object, reference).map((parent) => ({ object: parent.object, uid, kind }));
}
