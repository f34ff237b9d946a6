import { isServerDefault } from '../../kubernetes/defaults.js';
import { isEquivalent } from '../../kubernetes/equivalence.js';
import { isBlank, type Json } from '../../kubernetes/json.js';
import type { FieldPath } from '../../kubernetes/path.js';
import { parseQuantity } from '../../kubernetes/quantity.js';
import { unwrapBase64 } from './comparable.js';

/** Fields that a controller fills in when they are left empty. */
const ASSIGNED = new Set(['caBundle', 'nodeName', 'volumeName']);

/** Go leaves most `false` and `0` out of an object. These it keeps, because absent means something else. */
const KEEPS_ZERO = new Set([
  'allowPrivilegeEscalation',
  'automountServiceAccountToken',
  'fsGroup',
  'hostUsers',
  'runAsGroup',
  'runAsUser',
  'ttlSecondsAfterFinished',
]);

/** Maps of free text, where "1.10" is not "1.1" and "60s" is not "1m". */
const TEXT_MAPS = new Set(['annotations', 'data', 'labels', 'matchLabels', 'nodeSelector', 'parameters', 'selector']);
const TEXT_LISTS = new Set(['args', 'command', 'env', 'values']);
const QUANTITY_MAPS = /^(limits|requests|hard|capacity|default|defaultRequest|min|max|maxLimitRequestRatio|podFixed)$/;
const QUANTITY_FIELDS = /\.(averageValue|divisor|sizeLimit)$|^target\.value$/;

function isZero(value: Json | undefined): boolean {
  return value === 0 || value === false || isBlank(value);
}

/** The keys that lead to a value, innermost first, without the list items between them. */
function keysOf(path: FieldPath): string[] {
  return path.filter((segment) => typeof segment === 'string').reverse();
}

/** Whether the manifest leaves a field empty and the live value is what was then filled in. */
export function isFilledIn(path: FieldPath, declared: Json, live: Json | undefined): boolean {
  if (!isZero(declared) || isBlank(live)) return false;
  const [key = '', parent = ''] = keysOf(path);
  if (TEXT_MAPS.has(parent)) return false;
  // For `replicas` and other optional numbers and switches, zero is a choice and the default is another.
  const meansUnset = isBlank(declared) || /^(timeout|period)Seconds$|Threshold$|Port$/.test(key);
  return meansUnset && (ASSIGNED.has(key) || isServerDefault(path, live));
}

/** Whether two scalars, either of which may be absent, are one value to the API server. */
export function isSameValue(path: FieldPath, a: Json | undefined, b: Json | undefined): boolean {
  const [key = '', parent = ''] = keysOf(path);
  if (isBlank(a) || isBlank(b)) return KEEPS_ZERO.has(key) ? isBlank(a) && isBlank(b) : isZero(a) && isZero(b);
  if (typeof a === 'object' || typeof b === 'object') return false;
  const [left, right] = [String(a), String(b)];
  if (left === right) return true;
  if (key === 'caBundle') return unwrapBase64(left) === unwrapBase64(right);
  if (TEXT_MAPS.has(parent) || TEXT_LISTS.has(key) || TEXT_LISTS.has(parent)) return false;
  if (QUANTITY_MAPS.test(parent) || QUANTITY_FIELDS.test(`${parent}.${key}`)) {
    return isEquivalent(a, b) || isRoundedUp(left, right);
  }
  // A custom resource may hold a quantity or a duration anywhere; there, only a unit tells it from a version.
  return [left, right].some((text) => /[a-z]$/i.test(text)) && isEquivalent(a, b);
}

/** The server rounds a resource's amount up to thousandths. */
function isRoundedUp(declared: string, live: string): boolean {
  const amount = parseQuantity(declared);
  return amount !== undefined && parseQuantity(`${Math.ceil(amount * 1000)}m`) === parseQuantity(live);
}
