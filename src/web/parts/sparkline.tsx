import type { JSX } from 'preact';

const HEIGHT = 20;
const LEAST_VISIBLE = 2;

/** Bars that fill their box. Give several the same `most` to make them comparable. */
export function Sparkline({ values, most = Math.max(...values) }: { values: number[]; most?: number }): JSX.Element {
  const bars = values.map((value, index) =>
    value > 0 ? `M${index + 0.5} ${HEIGHT}v-${Math.max(LEAST_VISIBLE, (value / most) * HEIGHT).toFixed(1)}` : '',
  );
  return (
    <svg class="sparkline" viewBox={`0 0 ${values.length} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
      <path d={bars.join('')} />
    </svg>
  );
}
