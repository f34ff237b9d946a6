import { createHmac } from 'node:crypto';
import { byText } from '../../base/memo.js';
import { isHarmlessOnSecret } from '../../controllers/marks.js';
import { copyOf, isObject, type Json, type JsonObject, textAt } from '../../kubernetes/json.js';
import { pointerTokens } from '../../kubernetes/path.js';
import { formatSealed } from '../../kubernetes/sealed.js';
import { withoutOrder, withoutTimestamps } from '../../kubernetes/text-shapes.js';

/** Where a value sits: what its parent says about secrecy. */
type Place = 'plain' | 'secret-object' | 'secret-annotations' | 'environment' | 'variable' | 'secret' | 'base64';

const ENVIRONMENT_KEY = /^(env|envs|environment)$|Env(s|Vars)?$|^envVars$/;
const CREDENTIAL_KEY =
  /(passw(or)?d|passphrase|secret|token|credentials?|(api|access|private|secret|license)[-_.]?key)$/i;
const MANIFEST_COPY_KEY = /last-?(applied|handled)|\/(applied|original)$/i;
// A manifest inside a string, a password inside a URL, a private key, or `password=…` in a flag or a file.
const SECRET_TEXT =
  /"(env|stringData)\\*":|\bkind\\*"?: ?\\*"?Secret\b|^[ \t]*env:|:\/\/[^/\s:@]{0,200}:[^/\s@]{1,200}@|PRIVATE KEY-----|(passw(or)?d|secret|token|api[-_]?key)\\*["']?\s?[=:]\s?\S/im;
// Each of those has one of these, which are much quicker to look for.
const MARK_OF_SECRET_TEXT = /[:=]|-----/;
// Controllers copy API errors into status messages, and those quote the patch or value that failed.
const MESSAGE_KEY = /(message|error|reason|description)s?$/i;
const QUOTED_DATA = /[{=]|value: /i;

const isEnvironmentKey = byText((key) => ENVIRONMENT_KEY.test(key));
const isMessageKey = byText((key) => MESSAGE_KEY.test(key));
const isSecretKey = byText((key) => CREDENTIAL_KEY.test(key) || MANIFEST_COPY_KEY.test(key));

const CACHE_ENTRIES = 20_000;
const CACHED_LENGTH = 4096;

export type RedactedParts = Map<JsonObject, JsonObject>;

/** Replaces secret values by their length and keyed hashes. It copies only the parts of a body that it changes. */
export class Redactor {
  readonly #cache = new Map<string, string>();

  /** Give `redacted` where bodies share their parts, so that each is redacted once. The caller keeps it small. */
  constructor(
    private readonly key: Uint8Array,
    private readonly redacted?: RedactedParts,
  ) {}

  /** An object, or any patch but a JSON patch. `isSecret` is needed because a patch does not state its kind. */
  object(body: JsonObject, isSecret: boolean): JsonObject {
    return this.#members(body, isSecret ? 'secret-object' : 'plain');
  }

  jsonPatch(operations: readonly Json[], isSecret: boolean): Json[] {
    return operations.filter(isObject).map((operation) => {
      if (operation.value === undefined) return operation;
      let place: Place = isSecret ? 'secret-object' : 'plain';
      let key = '';
      for (const token of pointerTokens(textAt(operation, 'path') ?? '')) {
        const isIndex = /^(\d+|-)$/.test(token);
        place = isIndex ? placeOfItem(place) : placeOfMember(place, token);
        if (!isIndex) key = token;
      }
      return { ...operation, value: this.#walk(operation.value, key, place) };
    });
  }

  #walk(value: Json, key: string, place: Place): Json {
    if (value === null) return value;
    if (typeof value !== 'object')
      return isSecretValue(value, key, place) ? this.#seal(String(value), place === 'base64') : value;
    if (Array.isArray(value)) return this.#items(value, key, placeOfItem(place));
    // An object's metadata is copied for each write, so it never comes again.
    if (!this.redacted || place !== 'plain' || key === 'metadata') return this.#members(value, place);
    let redacted = this.redacted.get(value);
    if (!redacted) {
      redacted = this.#members(value, place);
      this.redacted.set(value, redacted);
    }
    return redacted;
  }

  #items(list: Json[], key: string, place: Place): Json[] {
    let copy: Json[] | undefined;
    let previous: Json = null;
    for (let i = 0; i < list.length; i++) {
      const original = list[i] as Json;
      const redacted = this.#walk(original, key, isCredentialFlag(previous) ? 'secret' : place);
      previous = original;
      if (redacted === original) continue;
      copy ??= list.slice();
      copy[i] = redacted;
    }
    return copy ?? list;
  }

  #members(value: JsonObject, place: Place): JsonObject {
    const own = place === 'plain' && value.kind === 'Secret' ? 'secret-object' : place;
    let copy: JsonObject | undefined;
    for (const member in value) {
      const original = value[member] as Json;
      const redacted = this.#walk(original, member, placeOfMember(own, member));
      if (redacted === original) continue;
      copy ??= copyOf(value);
      copy[member] = redacted;
    }
    return copy ?? value;
  }

  #seal(value: string, isBase64: boolean): string {
    const cacheKey = isBase64 ? `\0${value}` : value;
    const known = this.#cache.get(cacheKey);
    if (known) return known;
    const text = isBase64 ? Buffer.from(value, 'base64').toString('latin1') : value;
    const exact = this.#hash(text);
    const hashOf = (shape: string): string => (shape === text ? exact : this.#hash(shape));
    const sealed = formatSealed({
      length: text.length,
      exact,
      unordered: hashOf(withoutOrder(text)),
      timeless: hashOf(withoutTimestamps(text)),
    });
    if (this.#cache.size >= CACHE_ENTRIES) this.#cache.clear();
    if (value.length <= CACHED_LENGTH) this.#cache.set(cacheKey, sealed);
    return sealed;
  }

  #hash(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('base64url').slice(0, 12);
  }
}

/** As in `["--password", "…"]`. */
function isCredentialFlag(item: Json): boolean {
  return typeof item === 'string' && item.startsWith('-') && CREDENTIAL_KEY.test(item);
}

function placeOfItem(place: Place): Place {
  return place === 'environment' ? 'variable' : place;
}

function placeOfMember(place: Place, key: string): Place {
  switch (place) {
    // Helm values and custom resources often write an environment as a map from name to value.
    case 'environment':
    case 'secret':
      return 'secret';
    case 'variable':
      return key === 'name' || key === 'valueFrom' ? 'plain' : 'secret';
    case 'secret-object':
      if (key === 'data') return 'base64';
      if (key === 'metadata') return place;
      if (key === 'annotations') return 'secret-annotations';
      return key === 'stringData' ? 'secret' : 'plain';
    case 'secret-annotations':
      // Some controllers copy a Secret's data into its annotations, so only the marks of known tools stay readable.
      return isHarmlessOnSecret(key) ? 'plain' : 'secret';
    case 'base64':
      return place;
    default:
      return isEnvironmentKey(key) ? 'environment' : 'plain';
  }
}

function isSecretValue(value: string | number | boolean, key: string, place: Place): boolean {
  if (value === '' || key === '$patch') return false;
  if (place === 'secret' || place === 'base64' || place === 'variable') return true;
  if (typeof value !== 'string') return false;
  return (
    isSecretKey(key) ||
    (MARK_OF_SECRET_TEXT.test(value) && SECRET_TEXT.test(value)) ||
    (isMessageKey(key) && QUOTED_DATA.test(value))
  );
}
