/**
 * What stands in a body for a secret value: its length and keyed hashes. The second and third hash cover the text
 * without its order and without its timestamps, so a cause can be named without the value.
 */
export interface Sealed {
  length: number;
  exact: string;
  unordered: string;
  timeless: string;
}

const PREFIX = '\u0000sealed:';

export function formatSealed({ length, exact, unordered, timeless }: Sealed): string {
  return `${PREFIX}${length}:${exact}:${unordered}:${timeless}`;
}

export function parseSealed(value: unknown): Sealed | undefined {
  if (typeof value !== 'string' || !value.startsWith(PREFIX)) return undefined;
  const [length = '', exact = '', unordered = '', timeless = ''] = value.slice(PREFIX.length).split(':');
  return { length: Number(length), exact, unordered, timeless };
}
