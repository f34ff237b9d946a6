import { byText } from '../../base/memo.js';
import { PROFILES } from '../../controllers/index.js';
import { child, copyOf, isObject, type Json, type JsonObject, parseJson, textAt } from '../../kubernetes/json.js';
import { pointerTokens } from '../../kubernetes/path.js';
import { isImage, isName, isObjectName, isPlainWords } from './harmless.js';
import { isCredentialFlag, isHidden, type Place, placeOfItem, placeOfMember } from './places.js';
import { Sealer } from './sealer.js';

/** A Secret or an environment inside a text, as in a manifest, a quoted patch, a script or a `.env` file. */
const EMBEDDED_SECRETS =
  /\b(\w*env\w*|\w*var(iable)?s|stringData)\\*["']?\s?[:=]|\bkind\\*"?: ?\\*"?Secret\b|"data\\*":|PRIVATE KEY-----/i;
const ASSIGNMENT = /(^|[\s"';,])[A-Z_][A-Z\d_]*\s?[=:]/;
/** A path into an environment, as a patch or a refusal spells it, or a shell that sets one. */
const INTO_ENVIRONMENT = /[./]\w*env\w*[/[]|\b(export|env)\s+\w+=/i;
const mayBeRevealed = byText((text) => ![EMBEDDED_SECRETS, ASSIGNMENT, INTO_ENVIRONMENT].some((one) => one.test(text)));

const DUPLICATE_READERS = PROFILES.flatMap(({ duplicates }) => duplicates ?? []);

/** What each part became, in the place where it last was. */
export type RedactedParts = Map<JsonObject | Json[], { place: Place; redacted: Json }>;

export interface Secrecy {
  hashKey: Uint8Array;
  /** Leave text readable unless it is a Secret's, an environment's or a credential. Such writes must not be kept. */
  showValues?: boolean;
}

/** Seals every value that is not plainly harmless. It copies only the parts of a body that it changes. */
export class Redactor {
  readonly #sealer: Sealer;
  readonly #showValues: boolean;

  /** Give `redacted` where bodies share their parts, so that each is redacted once. The caller keeps it small. */
  constructor(
    { hashKey, showValues = false }: Secrecy,
    private readonly redacted?: RedactedParts,
  ) {
    this.#sealer = new Sealer(hashKey);
    this.#showValues = showValues;
  }

  /** An object, or any patch but a JSON patch. `isSecret` is needed because a patch does not state its kind. */
  object(body: JsonObject, isSecret: boolean): JsonObject {
    return this.#members(body, isSecret ? 'secret-object' : 'plain');
  }

  jsonPatch(operations: readonly Json[], isSecret: boolean): Json[] {
    return operations.filter(isObject).map((operation) => {
      const path = textAt(operation, 'path') ?? '';
      let place: Place = isSecret ? 'secret-object' : 'plain';
      for (const token of pointerTokens(path))
        place = /^(\d+|-)$/.test(token) ? placeOfItem(place) : placeOfMember(place, token);
      const { op = null, value } = operation;
      return { op: this.#walk(op, 'plain'), path, ...(value !== undefined && { value: this.#walk(value, place) }) };
    });
  }

  hash(text: string): string {
    return this.#sealer.hash(text);
  }

  /** A manager's `fieldsV1`, whose keys quote the keys of list items and the members of sets. */
  fieldSet(fields: JsonObject, place: Place = 'plain'): JsonObject {
    let copy: JsonObject | undefined;
    for (const key in fields) {
      const isItem = key.startsWith('k:') || key.startsWith('v:');
      const inner = isItem ? placeOfItem(place) : placeOfMember(place, key.slice(2));
      const name = isItem ? this.#quoted(key, inner) : key;
      const below = fields[key];
      const redacted = isObject(below) ? this.fieldSet(below, inner) : {};
      if (name === key && redacted === below) continue;
      copy ??= copyOf(fields);
      delete copy[key];
      copy[name] = redacted;
    }
    return copy ?? fields;
  }

  #quoted(key: string, place: Place): string {
    const value = parseJson(key.slice(2)) ?? key;
    const redacted = this.#walk(value, place);
    return redacted === value ? key : key.slice(0, 2) + JSON.stringify(redacted);
  }

  #walk(value: Json, place: Place): Json {
    if (value === null || value === '') return value;
    if (typeof value !== 'object') return this.#leaf(value, place);
    const known = this.redacted?.get(value);
    if (known?.place === place) return known.redacted;
    const redacted = Array.isArray(value)
      ? this.#items(value, placeOfItems(value, place))
      : this.#members(value, place);
    this.redacted?.set(value, { place, redacted });
    return redacted;
  }

  #leaf(value: string | number | boolean, place: Place): Json {
    if (place === 'base64') return this.#sealer.seal(String(value), 'base64');
    const isSecret =
      place === 'secret' || place === 'variable' || (place === 'credential' && typeof value !== 'boolean');
    if (isSecret) return this.#sealer.seal(String(value), 'opaque');
    if (typeof value !== 'string' || isHarmless(value, place)) return value;
    return this.#showValues && !isHidden(place) && mayBeRevealed(value) ? value : this.#sealer.seal(value, 'text');
  }

  #items(list: Json[], place: Place): Json[] {
    let copy: Json[] | undefined;
    let previous: Json = null;
    for (let i = 0; i < list.length; i++) {
      const original = list[i] as Json;
      const redacted = this.#walk(original, this.#followsCredentialFlag(previous, place) ? 'secret' : place);
      previous = original;
      if (redacted === original) continue;
      copy ??= list.slice();
      copy[i] = redacted;
    }
    return copy ?? list;
  }

  /** All of a command is sealed alike unless the user asks, so that its order can be compared. */
  #followsCredentialFlag(previous: Json, place: Place): boolean {
    return typeof previous === 'string' && (place !== 'command' || this.#showValues) && isCredentialFlag(previous);
  }

  #members(value: JsonObject, place: Place): JsonObject {
    const own = value.kind === 'Secret' && !isHidden(place) ? 'secret-object' : place;
    let copy: JsonObject | undefined;
    for (const member in value) {
      const inner = placeOf(value, member, own);
      const original = value[member] as Json;
      const redacted =
        (member === 'message' && place === 'item' && warningOfDuplicates(value)) || this.#walk(original, inner);
      if (redacted === original) continue;
      copy ??= copyOf(value);
      copy[member] = redacted;
    }
    return copy ?? value;
  }
}

/** A list that holds a flag is a command line, whatever its key. */
function placeOfItems(list: readonly Json[], place: Place): Place {
  if (place === 'plain')
    for (const item of list) if (typeof item === 'string' && item.startsWith('-')) return 'command';
  return placeOfItem(place);
}

function placeOf(object: JsonObject, member: string, place: Place): Place {
  // A patch's directive means the same anywhere.
  if (member === '$patch') return 'plain';
  const isOfPair =
    place === 'plain' && member === 'value' && (child(object, 'name') ?? child(object, 'key')) !== undefined;
  return isOfPair ? 'pair-value' : placeOfMember(place, member);
}

function isHarmless(text: string, place: Place): boolean {
  switch (place) {
    case 'command':
    case 'pair-value':
    case 'credential-selector':
      return false;
    case 'name':
    case 'credential-name':
    case 'labels':
      return isName(text);
    case 'identity':
      return isObjectName(text);
    case 'image':
      return isImage(text);
    default:
      return isPlainWords(text);
  }
}

/** The message of a condition in which a tool names an object that is defined twice: that name, and its plain words. */
function warningOfDuplicates(condition: JsonObject): string | undefined {
  const application = { status: { conditions: [condition] } };
  const [named] = DUPLICATE_READERS.flatMap(({ read }) => read(application));
  const name = named?.split(' ').at(-1);
  if (name === undefined) return undefined;
  const words = String(condition.message).split(' ');
  return words.map((word) => (word.endsWith(name) || isPlainWords(word) ? word : '…')).join(' ');
}
