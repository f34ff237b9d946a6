import { type Actor, programOf } from '../kubernetes/actor.js';
import { deployToolOf, ownerMarkedBy } from '../kubernetes/deploy-tools.js';
import { dig, type Json, type JsonObject, textAt } from '../kubernetes/json.js';

const MANAGER_BYTES = 128;
// What Go's unicode.IsPrint refuses.
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

function managerFromUserAgent(userAgent: string): string {
  const printable = programOf(userAgent).replace(UNPRINTABLE, '');
  if (printable.length * 3 <= MANAGER_BYTES) return printable;
  const { read } = new TextEncoder().encodeInto(printable, new Uint8Array(MANAGER_BYTES));
  return printable.slice(0, read);
}

/** `body` is the written object, whose marks tell one Application, Kustomization or release from another. */
export function readActor(event: JsonObject, fieldManager: string | undefined, body: Json | undefined): Actor {
  const userAgent = textAt(event, 'userAgent') ?? '';
  const manager = fieldManager || managerFromUserAgent(userAgent);
  const pods = dig(event, 'user', 'extra', 'authentication.kubernetes.io/pod-name');
  const pod = Array.isArray(pods) ? pods[0] : undefined;
  const owner = ownerMarkedBy(deployToolOf(manager), body);
  return {
    manager,
    username: textAt(event, 'impersonatedUser', 'username') ?? textAt(event, 'user', 'username') ?? '',
    userAgent,
    ...(typeof pod === 'string' && { pod }),
    ...(owner && { owner }),
  };
}
