const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:[eE]([+-]?\d+)|([KMGTPE]i|[numkMGTPE]))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';
const BINARY_PREFIXES = ' KMGTPE';

/** The amount that a resource quantity such as `2000m` or `1Gi` stands for, to twelve digits. */
export function parseQuantity(text: string): number | undefined {
  const match = QUANTITY.exec(text);
  if (!match) return undefined;
  const [, digits, exponent, suffix = ' '] = match;
  const scale = suffix.endsWith('i')
    ? 1024 ** BINARY_PREFIXES.indexOf(suffix.charAt(0))
    : 1000 ** (DECIMAL_PREFIXES.indexOf(suffix) - 3) * 10 ** Number(exponent ?? 0);
  return Number((Number(digits) * scale).toPrecision(12));
}
