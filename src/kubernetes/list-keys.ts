import { child, type Json } from './json.js';

// A log carries no schema, so a list's key is the first of the usual merge keys that tells its items apart.
const USUAL_KEYS = ['name', 'type', 'mountPath', 'containerPort', 'port', 'uid'];

// Lists whose items have one of the usual keys, but are not identified by it.
const KEYS_BY_LIST = new Map<string, string[]>([
  ['subjects', []],
  ['addresses', []],
  ['metrics', []],
  ['currentMetrics', []],
  ['taints', ['key']],
]);

// The lists of workloads, Services and webhook configurations whose schema gives them a merge key.
const MERGING_GROUPS = ['', 'apps', 'batch', 'admissionregistration.k8s.io'];
const MERGED_LISTS =
  /^((init|ephemeral)C|c)ontainers$|^(env|ports|volumes|volumeMounts|volumeDevices|imagePullSecrets|webhooks)$/;

/** Whether an apply merges the list item by item. Any other it may replace whole, as in most custom resources. */
export function isMergedByKey(group: string, listName: string): boolean {
  return MERGING_GROUPS.includes(group) && MERGED_LISTS.test(listName);
}

// Up to this length, searching the list is quicker than filling a set.
const SHORT_LIST = 12;

function identifies(key: string, list: readonly Json[]): boolean {
  const values = new Array<Json>(list.length);
  for (let i = 0; i < list.length; i++) {
    const value = child(list[i], key);
    if (typeof value !== 'string' && typeof value !== 'number') return false;
    if (list.length <= SHORT_LIST)
      for (let earlier = 0; earlier < i; earlier++) if (values[earlier] === value) return false;
    values[i] = value;
  }
  return list.length <= SHORT_LIST || new Set(values).size === list.length;
}

/** The key that identifies every item of the list called `listName`, and of its `other` version. */
export function listKey(listName: string, list: readonly Json[], other?: readonly Json[]): string | undefined {
  if (list.length === 0 && !other?.length) return undefined;
  for (const key of KEYS_BY_LIST.get(listName) ?? USUAL_KEYS) {
    if (identifies(key, list) && (other === undefined || identifies(key, other))) return key;
  }
  return undefined;
}

/** Whether two lists hold the same items in the same order, going by their key. */
export function areAligned(a: readonly Json[], b: readonly Json[], key: string): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (child(a[i], key) !== child(b[i], key)) return false;
  return true;
}
