import type { Write } from '../audit/write.js';
import { formatPath } from '../kubernetes/path.js';
import { byText } from '../memo.js';
import { HARMLESS } from './harmless.js';
import type { IgnoreRule } from './settings.js';
import type { Observation } from './view.js';

function globSource(glob: string): string {
  return glob.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*');
}

/** `*` matches any text, and nothing else is special. */
export function globMatcher(glob: string): (text: string) => boolean {
  if (!glob.includes('*')) return (text) => text === glob;
  const pattern = new RegExp(`^${globSource(glob)}$`, 's');
  return (text) => pattern.test(text);
}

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
  /** Of a write that it applies to. */
  matches: (write: Write, observation: Observation) => boolean;
  fields?: RegExp;
  /** It excuses only what a successful write may have changed. */
  withoutBodies?: boolean;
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
    withoutBodies: rule.withoutBodies,
    matches: (write, { sight }) => (!rule.withoutBodies || sight === 'none') && tests.every((test) => test(write)),
    fields: rule.fields && new RegExp(`^(${rule.fields.map(globSource).join('|')})($|[.[])`, 's'),
  };
}

const BUILT_IN = HARMLESS.map(compile);

export interface Screening {
  /** The rule that covers the write, whatever it changed. */
  coveredBy?: string;
  /** The rule that covers each change it made. */
  emptiedBy?: string;
  changes: Observation['changes'];
  isIgnoredField(path: string): boolean;
}

export class IgnoreList {
  readonly #rulesFor: (group: string) => (resource: string) => CompiledRule[];

  constructor(userRules: readonly IgnoreRule[]) {
    const rules = [...BUILT_IN, ...userRules.map(compile)];
    this.#rulesFor = byText((group) => byText((resource) => rules.filter((rule) => rule.appliesTo(group, resource))));
  }

  screen(write: Write, observation: Observation): Screening {
    const { group, resource } = write.object;
    const rules = this.#rulesFor(group)(resource).filter((rule) => rule.matches(write, observation));
    const ruleFor = (path: string): CompiledRule | undefined => rules.find(({ fields }) => fields?.test(path));
    let lastRule = rules.find(({ withoutBodies }) => withoutBodies);
    const changes = observation.changes.filter((change) => {
      const rule = ruleFor(formatPath(change.path));
      lastRule = rule ?? lastRule;
      return !rule;
    });
    return {
      coveredBy: rules.find(({ fields, withoutBodies }) => !fields && !withoutBodies)?.name,
      emptiedBy: changes.length === 0 ? lastRule?.name : undefined,
      changes,
      isIgnoredField: (path) => ruleFor(path) !== undefined,
    };
  }
}
