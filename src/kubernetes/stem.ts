// A number, a hash or a UUID; or what the API server appends to `generateName`, whose alphabet has no vowels.
const SUFFIX =
  /(?<=[-._])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z]*\d[a-z\d]*|[b-df-hj-np-tv-xz]{5,10}|[a-f]{6,})$/;
const LONGEST_NAME = 253;

/** What a name shares with others that a program made up: `scratch-` of `scratch-x7k2p`. */
export function stemOf(name: string): string | undefined {
  const suffix = name.length > LONGEST_NAME ? null : SUFFIX.exec(name);
  return suffix ? name.slice(0, suffix.index) : undefined;
}
