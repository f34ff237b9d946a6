import { CORE_SCHEMA, Type } from 'js-yaml';

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => text !== null && pattern.test(text);
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve, construct });
}

function toInteger(text: string): number {
  const digits = text.replace(/[-+_]/g, '');
  return (text.startsWith('-') ? -1 : 1) * Number(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
}

/** YAML as kubectl reads it, neither 1.1 nor 1.2: `0644` is octal and `yes` is true, but dates and `12:30` stay text. */
export const KUBECTL_SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    scalar('bool', /^([yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|[tT]rue|TRUE|[fF]alse|FALSE)$/, (text) =>
      /^(y|t|on)/i.test(text),
    ),
    scalar('int', /^[-+]?(\d[\d_]*|0x[\da-fA-F]+|0o[0-7]+|0b[01]+)$/, toInteger),
    scalar('merge', /^<<$/, (text) => text),
  ],
  explicit: [scalar('binary', /^[\w+/=\s]*$/, (text) => Buffer.from(text, 'base64').toString())],
});
