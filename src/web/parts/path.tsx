import type { JSX } from 'preact';

/** A field path on one line. Where it does not fit, its start is cut: the end says more. */
export function Path({ path }: { path: string }): JSX.Element {
  return (
    <code class="path clip muted" title={path}>
      <bdi dir="ltr">{path}</bdi>
    </code>
  );
}
