// The shapes of text that may be shown. Whatever has none of them is sealed, so a mistake here costs only legibility.
import { byText } from '../../base/memo.js';
import { withoutTimestamps } from '../../kubernetes/text-shapes.js';

const LONGEST_WORDS = 100;
const LONGEST_NAME = 253;

/** A number, quantity, percentage or duration; a schedule; an API version. */
const FIGURE =
  /^([+-]?\d{1,13}(\.\d{1,9})?( ?[A-Za-z]{1,3}(\/[a-z]{1,3})?| ?%|[eE][+-]?\d\d?)?|(\d{1,4}[hms]){2,3}|([\d*/,?-]{1,12} ?){1,6}|v\d+((alpha|beta)\d+)?)$/;
/** What Kubernetes generates for a template's hash. It has no vowels. */
const GENERATED = /^[b-df-hj-np-tv-xz24-9]{8,10}$/;
const HUMP = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** A path, or a host with its scheme, port or version, but no user, query or URL path. */
const WORDS = /^(?:[a-z]+:\/\/[\w.-]+|[\w./*-]*)(?::v?\d[\w.+-]*)?\/?$/;
const IMAGE = /^([a-z\d][a-z\d._/-]*(?::\d+\/[a-z\d._/-]+)?)(?::([\w.+-]+))?(?:@sha256:[\da-f]{64})?$/;

/** Letters that somebody could say, in one word or in camel case. Random letters seldom pass. */
function isWord(token: string): boolean {
  if (!/^[A-Za-z]+$/.test(token)) return false;
  if (token.length <= 6) return true;
  const humps = token.match(HUMP) ?? [];
  const rareLetters = token.match(/[jqxz]/gi)?.length ?? 0;
  return (
    humps.length * 3 <= token.length + 1 &&
    rareLetters <= (humps.some(({ length }) => length > 10) ? 0 : 1) &&
    humps.every(
      (hump) => hump.length <= 32 && !/[^aeiouy]{5}/i.test(hump.length > 5 ? hump : '') && !/^[A-Z]{13}/.test(hump),
    )
  );
}

/** `8080`, `v1`, `k8s`, `amd64`, `x2k4q`. Any longer, and letters with digits are what passwords are made of. */
function isTag(token: string): boolean {
  return /^(\d{1,13}|[a-z\d]{1,6}|[A-Za-z\d]{1,4}|v\d+(alpha|beta)\d+)$/.test(token) || GENERATED.test(token);
}

function isPartOfName(token: string): boolean {
  return /^(\d*|[a-z\d]{1,12}|[A-Z\d]{1,10}|[a-z]{1,20}\d{0,4})$/.test(token) || isWord(token.replace(/\d{1,3}/, ''));
}

/** A time is harmless in any spelling, so the text around it decides. */
function timeless(text: string): string {
  return withoutTimestamps(text).replaceAll('<time>', '0');
}

/** Short words, a number, a quantity, a time, a host or a path. */
export const isPlainWords = byText((whole): boolean => {
  if (whole.length > LONGEST_WORDS) return false;
  const text = timeless(whole);
  if (FIGURE.test(text)) return true;
  // A leading dash is a flag, which may have its value attached.
  if (!WORDS.test(text) || text.startsWith('-')) return false;
  const others = text.split(/[^A-Za-z\d]+/).filter((token) => token !== '' && !isWord(token));
  // A licence key is a row of short groups.
  return others.every(isTag) && others.filter((token) => /\D/.test(token)).length <= 2;
});

/** For where a name is expected: that of an object, a label's value, a type or a host. */
export const isName = byText((text): boolean => {
  if (text.length > LONGEST_NAME) return false;
  // A title may have spaces. With figures among its words it is a sentence, and may quote anything.
  if (text.includes(' ') && /[A-Za-z]\d|\d[A-Za-z]/.test(text)) return isPlainWords(text);
  return (
    isPlainWords(text) ||
    (/^[\w./][\w ./:-]*$/.test(text) && !text.includes('://') && text.split(/[^A-Za-z\d]+/).every(isPartOfName))
  );
});

/** An image may be pinned to a commit or a digest. */
export const isImage = byText((text): boolean => {
  const [, repository, tag = '0'] = (text.length <= 2 * LONGEST_NAME && IMAGE.exec(text)) || [];
  return repository === undefined ? isName(text) : isName(repository) && isName(tag.replace(/\b[\da-f]{7,40}\b/, '0'));
});

/** What the API server accepts as an object's own name, which every report has to print anyway. */
export function isObjectName(text: string): boolean {
  return /^[a-z\d][a-z\d.:-]{0,252}$/.test(text) || isName(text);
}
