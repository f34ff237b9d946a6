import type { DocumentOptions, ParseOptions, ScalarTag, SchemaOptions } from 'yaml';

function plain(type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve };
}

const GO_SCALARS = [
  plain('bool', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  plain('bool', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
  plain('int', /^[-+]?0[0-7]+$/, (text) => Number.parseInt(text, 8)),
  plain('int', /^[-+]?[1-9]\d*(_\d+)+$/, (text) => Number(text.replaceAll('_', ''))),
];

/**
 * YAML as kubectl reads it, which is neither 1.1 nor 1.2: `0644` is octal and `yes` is true, but dates and `12:30`
 * stay text. Of two equal keys the last wins; charts often repeat a label.
 */
export const KUBECTL_YAML: ParseOptions & DocumentOptions & SchemaOptions = {
  schema: 'core',
  customTags: (tags) => [...GO_SCALARS, ...tags],
  resolveKnownTags: false,
  merge: true,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'error',
};
