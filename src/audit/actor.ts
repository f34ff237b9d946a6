import { type Actor, programOf } from '../kubernetes/actor.js';
import { deployToolOf, ownerMarkedBy } from '../kubernetes/deploy-tools.js';
import { asText, type Json, type JsonObject, membersOf } from '../kubernetes/json.js';
import { byText } from '../memo.js';

const MANAGER_BYTES = 128;
// What Go's unicode.IsPrint refuses.
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

const managerOfProgram = byText((program): string => {
  const printable = program.replace(UNPRINTABLE, '');
  if (printable.length * 3 <= MANAGER_BYTES) return printable;
  const { read } = new TextEncoder().encodeInto(printable, new Uint8Array(MANAGER_BYTES));
  return printable.slice(0, read);
});

/** `body` is the written object, whose marks tell one Application, Kustomization or release from another. */
export function readActor(event: JsonObject, fieldManager: string | undefined, body: Json | undefined): Actor {
  const userAgent = asText(event.userAgent) ?? '';
  const manager = fieldManager || managerOfProgram(programOf(userAgent));
  const user = membersOf(event.user);
  const username = asText(membersOf(event.impersonatedUser).username) ?? asText(user.username) ?? '';
  const actor: Actor = { manager, username, userAgent };
  const pods = membersOf(user.extra)['authentication.kubernetes.io/pod-name'];
  if (Array.isArray(pods) && typeof pods[0] === 'string') actor.pod = pods[0];
  const owner = ownerMarkedBy(deployToolOf(manager), body);
  if (owner) actor.owner = owner;
  return actor;
}
