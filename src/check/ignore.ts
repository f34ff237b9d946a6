import { globMatcher } from '../base/glob.js';
import type { ObjectId } from '../kubernetes/identity.js';
import { resourceMatcher } from '../kubernetes/identity.js';
import { type FieldPath, formatPath, isWithin } from '../kubernetes/path.js';
import type { IgnoreRule } from '../model/ignore-rule.js';
import type { Draft } from './findings/draft.js';

function matches(glob: string | undefined, ...texts: string[]): boolean {
  return glob === undefined || texts.some(globMatcher(glob));
}

function concernsLogs({ username, withoutBodies }: IgnoreRule): boolean {
  return username !== undefined || withoutBodies === true;
}

function selects(rule: IgnoreRule, object: ObjectId): boolean {
  return (
    matches(rule.cluster?.toLowerCase(), object.cluster) &&
    resourceMatcher(rule)(object.group, object.resource) &&
    matches(rule.namespace, object.namespace) &&
    matches(rule.object, object.name)
  );
}

function covers(rule: IgnoreRule, object: ObjectId, { parties }: Draft): boolean {
  return (
    !concernsLogs(rule) && selects(rule, object) && matches(rule.manager, ...parties.map(({ manager }) => manager))
  );
}

export function describeIdleRules(rules: readonly IgnoreRule[], objects: readonly ObjectId[]): string[] {
  const idle = rules.filter((rule) => !concernsLogs(rule) && !objects.some((object) => selects(rule, object)));
  return idle.map(({ name }) => `The ignore rule "${name}" matched no object.`);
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
