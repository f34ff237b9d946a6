import type { ComponentChildren, JSX } from 'preact';
import type { Incident, Severity } from '../../model/incident.js';
import { Icon } from './icon.js';

export function SeverityBadge({ severity }: { severity: Severity }): JSX.Element {
  return (
    <span class={`badge ${severity}`}>
      <Icon name={severity} />
      {severity}
    </span>
  );
}

/** Marks only what departs from the usual open, proven incident. */
export function StateBadges({ incident }: { incident: Incident }): JSX.Element {
  return (
    <>
      {incident.status === 'resolved' && (
        <span class="badge good">
          <Icon name="check" />
          resolved
        </span>
      )}
      {incident.confidence === 'suspected' && (
        <span class="badge outline" title="Inferred from timing and versions, not seen in the objects">
          suspected
        </span>
      )}
    </>
  );
}

export function Notice({ tone, children }: { tone: Severity; children: ComponentChildren }): JSX.Element {
  return (
    <p class={`notice ${tone}`} role={tone === 'critical' ? 'alert' : undefined}>
      <Icon name={tone} />
      <span>{children}</span>
    </p>
  );
}
