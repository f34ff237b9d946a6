import { globMatcher } from '../base/glob.js';
import type { ObjectId } from '../kubernetes/identity.js';
import { type FieldPath, formatPath, isWithin } from '../kubernetes/path.js';
import type { IgnoreRule } from '../model/ignore-rule.js';
import type { Draft } from './findings/draft.js';

function matches(glob: string | undefined, ...texts: string[]): boolean {
  return glob === undefined || texts.some(globMatcher(glob));
}

/** A rule about usernames or missing bodies concerns logs alone. */
function covers(rule: IgnoreRule, object: ObjectId, { parties }: Draft): boolean {
  return (
    rule.username === undefined &&
    !rule.withoutBodies &&
    matches(rule.cluster?.toLowerCase(), object.cluster) &&
    matches(rule.group, object.group) &&
    matches(rule.resource, object.resource) &&
    matches(rule.namespace, object.namespace) &&
    matches(rule.object, object.name) &&
    matches(rule.manager, ...parties.map(({ manager }) => manager))
  );
}

/** The draft without the fields that `rules` ignore; undefined when nothing of it is left. */
export function withoutIgnored(draft: Draft, object: ObjectId, rules: readonly IgnoreRule[]): Draft | undefined {
  const covering = rules.filter((rule) => covers(rule, object, draft));
  if (covering.some(({ fields }) => !fields)) return undefined;
  if (covering.length === 0 || draft.kind === 'duplicate-resource') return draft;

  const globs = covering.flatMap(({ fields = [] }) => fields);
  const isIgnored = (path: FieldPath): boolean =>
    path.some((_, index) => globs.some((glob) => matches(glob, formatPath(path.slice(0, index + 1)))));
  const fields = draft.fields.filter((path) => !isIgnored(path));
  if (fields.length === 0) return undefined;

  // A map that holds an ignored field must not be removed whole.
  const ignored = draft.fields.filter(isIgnored);
  const below = (root: FieldPath, paths: FieldPath[]): FieldPath[] =>
    paths.filter((path) => isWithin(formatPath(path), formatPath(root)));
  const departed = draft.departed?.map((manager) => ({
    ...manager,
    paths: manager.paths.flatMap((root) => (below(root, ignored).length > 0 ? below(root, fields) : [root])),
  }));
  return { ...draft, fields, ...(departed && { departed }) };
}
