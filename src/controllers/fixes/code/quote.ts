// Quoting for each language that a fix is printed in. Every result is one printable line, so that what a renderer
// shows is what the user pastes.

export const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}]/gu;
const BARE_WORD = /^[\w%+,./:@-][\w%+,./:=@-]*$/;

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');

/** One argument. Unprintable characters need `$'…'`, which bash, zsh and current POSIX shells read. */
export function shellWord(text: string): string {
  if (BARE_WORD.test(text)) return text;
  const bytes = (character: string): string =>
    [...new TextEncoder().encode(character)].map((byte) => `\\x${hex(byte, 2)}`).join('');
  return `'${text.replaceAll("'", "'\\''").replace(UNPRINTABLE, (character) => `'$'${bytes(character)}''`)}'`;
}

/** JSON, whose strings are also jq's. */
export function jsonText(value: unknown): string {
  const units = (character: string): string =>
    character
      .split('')
      .map((unit) => `\\u${hex(unit.charCodeAt(0), 4)}`)
      .join('');
  return JSON.stringify(value).replace(UNPRINTABLE, units);
}

/** The escape that YAML and HCL share. Neither takes JSON's surrogate pairs. */
export function codePointEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

export function hclString(text: string): string {
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(/([$%])\{/g, '$1$1{')
    .replace(UNPRINTABLE, codePointEscape);
  return `"${escaped}"`;
}

/** A regular expression, in Go's syntax, that matches only `text`. */
export function literalPattern(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}
