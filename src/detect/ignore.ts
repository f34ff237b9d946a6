import { fieldMatcher, globMatcher } from '../base/glob.js';
import { byObject, byText } from '../base/memo.js';
import { PROFILES } from '../controllers/index.js';
import { formatPath } from '../kubernetes/path.js';
import type { IgnoreRule } from '../model/ignore-rule.js';
import type { Write } from '../model/write.js';
import { type Change, toChange } from './change.js';
import { none } from './series.js';
import type { Observation, Sight } from './view.js';

const SELECTORS = {
  cluster: (write: Write): string => write.object.cluster,
  namespace: (write: Write): string => write.object.namespace,
  object: (write: Write): string => write.object.name,
  manager: (write: Write): string => write.actor.manager,
  username: (write: Write): string => write.actor.username,
};

interface CompiledRule {
  name: string;
  appliesTo: (group: string, resource: string) => boolean;
  /** What it asks of a write that it applies to, if anything. */
  selects: ((write: Write) => boolean) | undefined;
  coversField: ((field: string) => boolean) | undefined;
  /** It excuses only what a successful write may have changed. */
  withoutBodies: boolean;
}

function compile(rule: IgnoreRule): CompiledRule {
  const tests = Object.entries(SELECTORS).flatMap(([key, select]) => {
    const glob = rule[key as keyof typeof SELECTORS];
    if (glob === undefined) return [];
    const matches = globMatcher(key === 'cluster' ? glob.toLowerCase() : glob);
    return [(write: Write): boolean => matches(select(write))];
  });
  const [isGroup, isResource] = [globMatcher(rule.group ?? '*'), globMatcher(rule.resource ?? '*')];
  return {
    name: rule.name,
    appliesTo: (group, resource) => isGroup(group) && isResource(resource),
    selects: tests.length > 0 ? (write) => tests.every((test) => test(write)) : undefined,
    coversField: rule.fields && fieldMatcher(rule.fields),
    withoutBodies: rule.withoutBodies === true,
  };
}

function matches({ withoutBodies, selects }: CompiledRule, write: Write, sight: Sight | undefined): boolean {
  return (!withoutBodies || sight === 'none') && (selects === undefined || selects(write));
}

function ruleOver(field: string, rules: CompiledRule[], write: Write, sight: Sight | undefined): string | undefined {
  for (const rule of rules) if (rule.coversField?.(field) && matches(rule, write, sight)) return rule.name;
  return undefined;
}

const BUILT_IN = PROFILES.flatMap(({ habits = [] }) => habits.map(compile));

export interface Screening {
  /** The rule that covers the write, whatever it changed. */
  coveredBy: string | undefined;
  /** The rule that covers each change it made. */
  emptiedBy: string | undefined;
  /** Those that no rule covers. */
  changes: readonly Change[];
}

export class IgnoreList {
  readonly #rulesFor: (group: string) => (resource: string) => CompiledRule[];

  constructor(userRules: readonly IgnoreRule[]) {
    const rules = [...BUILT_IN, ...userRules.map(compile)];
    this.#rulesFor = byText((group) => byText((resource) => rules.filter((rule) => rule.appliesTo(group, resource))));
  }

  screen(write: Write, { sight, changes }: Observation): Screening {
    const rules = this.#rulesFor(write.object.group)(write.object.resource);
    let coveredBy: string | undefined;
    let emptiedBy: string | undefined;
    for (const rule of rules) {
      if ((rule.coversField && !rule.withoutBodies) || !matches(rule, write, sight)) continue;
      if (rule.withoutBodies) emptiedBy ??= rule.name;
      else coveredBy ??= rule.name;
    }
    if (changes.length === 0) return { coveredBy, emptiedBy, changes: none() };

    const uncovered: Change[] = [];
    for (const change of changes) {
      const field = formatPath(change.path);
      const rule = ruleOver(field, rules, write, sight);
      if (rule === undefined) uncovered.push(toChange(change, field));
      else emptiedBy = rule;
    }
    return { coveredBy, emptiedBy: uncovered.length === 0 ? emptiedBy : undefined, changes: uncovered };
  }

  coversField(write: Write, sight: Sight | undefined, field: string): boolean {
    return ruleOver(field, this.#rulesFor(write.object.group)(write.object.resource), write, sight) !== undefined;
  }
}

/** Engines with the same rules share one list, and so what it has worked out. */
export const ignoreListOf = byObject((userRules: readonly IgnoreRule[]) => new IgnoreList(userRules));
