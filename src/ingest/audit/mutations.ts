import { byText } from '../../base/memo.js';
import { dig, type JsonObject, membersOf, objectsAt, parseJson, textAt } from '../../kubernetes/json.js';
import type { Mutation } from '../../model/write.js';

// Some log shippers turn the dots of annotation keys into underscores.
const WEBHOOK_ANNOTATION = /^(mutation|patch)[._]webhook[._]admission[._]k8s[._]io\//;
const isWebhookAnnotation = byText((key) => WEBHOOK_ANNOTATION.test(key));

/** The webhooks that changed a request. Only the paths of their patches are read: the values may be secret. */
export function readMutations(event: JsonObject): Mutation[] {
  const keys = Object.keys(membersOf(event.annotations)).filter(isWebhookAnnotation);
  if (keys.length === 0) return [];
  const mutations = new Map<string, Mutation>();
  for (const key of keys.sort()) {
    const note = parseJson(textAt(event.annotations, key) ?? '');
    const pointers = objectsAt(note, 'patch').flatMap((operation) => textAt(operation, 'path') ?? []);
    const webhook = textAt(note, 'webhook');
    if (!webhook || (dig(note, 'mutated') !== true && pointers.length === 0)) continue;
    mutations.set(webhook, {
      configuration: textAt(note, 'configuration') ?? '',
      webhook,
      pointers: [...(mutations.get(webhook)?.pointers ?? []), ...pointers],
    });
  }
  return [...mutations.values()];
}
