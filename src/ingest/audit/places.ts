// What the keys that lead to a value say about its secrecy. Only keys count, so a patch is judged like the whole object.
import { byText } from '../../base/memo.js';
import { isHarmlessOnSecret } from '../../controllers/marks.js';

export type Place =
  /** Text is shown if it has a harmless shape. These differ in the shapes that they expect, or in what lies below. */
  | 'plain'
  | 'item'
  | 'name'
  | 'labels'
  | 'image'
  | 'metadata'
  | 'identity'
  | 'selector'
  /** A name or a selector inside a credential. What lies below it is the credential's again. */
  | 'credential-name'
  | 'credential-selector'
  | 'environment'
  | 'secret-object'
  | 'secret-annotations'
  /** No text is shown unless the user asks. */
  | 'command'
  /** No value is ever shown. */
  | 'pair-value'
  | 'credential'
  | 'variable'
  | 'secret'
  | 'base64';

const ENVIRONMENT =
  /(^| )((dot)?envs?|env ?vars?|environ(ments?)?|var(iable)?s)( |$)|env(iron(ment)?)?s?(vars?|variables)?$/;
const CREDENTIAL =
  /pass|pwd|secret|token|cred|auth(?!or(?!i))|bearer|cookie|signature|licen[sc]e|private|header|keys?( |$)|(^| )(pw|pin|psk|salt|dsn|jwt|otp|totp|seed|hmac|login|community|connection)s?( |$)/;
const MANIFEST_COPY = /last-?(applied|handled)|\/(applied|original)$/i;
/** `secretName`, `valueFrom` and `tokenPath` say where a secret is, not what it is. */
const NAMING =
  /(^| )(names?|namespaces?|refs?|from|kind|type|reason|uid|finalizers|hosts?|hostnames?|identity|groups?|resources|mount path|(topology|label) keys?)$/;
const DESCRIBING = /(^| )(path|mode|seconds|policy|version|port|enabled|time|timestamp|timeout|count|limit)$/;
const SELECTORS = /^(taints|tolerations|matchExpressions|matchFields|items)$|Ref$/;
const VALUE = /val(ue)?$/i;
const COMMAND = /(^| )(args?|argv|arguments|commands?|cmd|flags|options|opts|script|entrypoint|exec)$/;

/** The place that a key opens, if it says anything. */
const placeNamedBy = byText((key): Place | undefined => {
  if (key === 'metadata') return key;
  if (key === 'stringData' || MANIFEST_COPY.test(key)) return 'secret';
  if (SELECTORS.test(key)) return 'selector';
  // The prefix of a label or an annotation only says whose it is.
  const own = key.slice(key.lastIndexOf('/') + 1);
  // As in a ConfigMap that is loaded into an environment.
  if (/^[A-Z_][A-Z\d_]+$/.test(own)) return 'secret';
  const words = own
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
  if (/(labels|selector)$/.test(words)) return 'labels';
  if (ENVIRONMENT.test(words)) return 'environment';
  if (NAMING.test(words)) return 'name';
  if (DESCRIBING.test(words)) return 'plain';
  if (CREDENTIAL.test(words)) return 'credential';
  if (COMMAND.test(words)) return 'command';
  if (isHarmlessOnSecret(key)) return 'name';
  return /(^| )images?( id)?$/.test(words) ? 'image' : undefined;
});

export function placeOfItem(place: Place): Place {
  if (place === 'environment') return 'variable';
  if (place === 'labels') return 'name';
  return place === 'plain' ? 'item' : place;
}

export function placeOfMember(place: Place, key: string): Place {
  const named = placeNamedBy(key);
  switch (place) {
    // Helm values and custom resources often write an environment as a map from name to value.
    case 'environment':
    case 'pair-value':
    case 'secret':
      return 'secret';
    case 'base64':
      return place;
    case 'variable':
      if (key.endsWith('Ref')) return 'selector';
      return key === 'name' || key === 'valueFrom' ? 'name' : 'secret';
    case 'credential-selector':
      return key === 'key' ? 'credential-name' : placeOfMember('credential', key);
    case 'credential':
    case 'credential-name':
      if (named === 'name' || named === 'selector') return `credential-${named}`;
      return named === 'plain' ? named : 'credential';
    case 'command':
      return named ?? (VALUE.test(key) ? 'pair-value' : place);
    case 'secret-object':
      if (key === 'data') return 'base64';
      if (key === 'metadata') return place;
      if (key === 'annotations') return 'secret-annotations';
      return placeOfMember('metadata', key);
    case 'secret-annotations':
      // Some controllers copy a Secret's data into its annotations, so only the marks of known tools stay readable.
      return isHarmlessOnSecret(key) ? 'name' : 'secret';
    case 'metadata':
      return key === 'name' || key === 'generateName' || key === 'namespace' ? 'identity' : (named ?? 'plain');
    case 'labels':
      return named ?? 'name';
    case 'image':
      return named ?? place;
    case 'selector':
      return key === 'key' || key === 'values' ? 'name' : placeOfMember('item', key);
    case 'item':
    case 'name':
      // The secrecy of an item's value is in the name beside it, which may be anything.
      return named ?? (VALUE.test(key) ? 'pair-value' : 'plain');
    default:
      return named ?? 'plain';
  }
}

/** As in `["--password", "…"]`. */
export function isCredentialFlag(text: string): boolean {
  return text.startsWith('-') && !text.includes('=') && placeNamedBy(text) === 'credential';
}

const HIDDEN = new Set<Place>([
  'environment',
  'pair-value',
  'credential',
  'credential-name',
  'credential-selector',
  'variable',
  'secret',
  'base64',
]);

/** Whether not even the user's wish reveals what lies here. */
export function isHidden(place: Place): boolean {
  return HIDDEN.has(place);
}
