import type { ComponentChildren, JSX } from 'preact';
import { formatCount, formatTimeRange, plural } from '../../base/numbers.js';
import { formatDuration, SECOND } from '../../base/time.js';
import { resourceName } from '../../kubernetes/identity.js';
import type { Incident } from '../../model/incident.js';
import type { Detail } from '../../report/html/views.js';
import { bugReport } from '../../report/markdown/bug-report.js';
import { objectName } from '../format.js';
import { SeverityBadge, StateBadges } from '../parts/badges.js';
import { Facts } from '../parts/card.js';
import { CopyButton } from '../parts/copy.js';
import { Icon } from '../parts/icon.js';
import { PageTitle } from '../parts/shell.js';
import { linkTo, type Route } from '../route.js';
import { EvidenceTable } from './evidence.js';
import { Fixes } from './fixes.js';
import { Actors, Cost, Effects } from './sidebar.js';
import { Timeline } from './timeline.js';
import { Values } from './values.js';

function withPathAsCode({ summary, fields: [field] }: Incident): ComponentChildren {
  if (!field) return summary;
  return summary.split(field.path).map((prose, index) => [index > 0 && <code key={index}>{field.path}</code>, prose]);
}

function Verdict({ detail: { incident, groupSize } }: { detail: Detail }): JSX.Element {
  const { kind, cause, writes, periodSeconds, firstSeen, lastSeen, groupId } = incident;
  const others = <a href={linkTo({ groupId })}>{plural(groupSize - 1, 'more incident')}</a>;
  return (
    <section class="card verdict" aria-label="Summary">
      <p class="lead">{withPathAsCode(incident)}</p>
      {incident.notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
      <Facts
        facts={[
          ['Kind', kind],
          ['Cause', cause],
          ['Writes', formatCount(writes)],
          ['One round', periodSeconds !== null && formatDuration(periodSeconds * SECOND)],
          ['Seen', formatTimeRange(firstSeen, lastSeen)],
          ['Same cause and actors', groupSize > 1 && others],
        ]}
      />
    </section>
  );
}

interface PageProps {
  detail: Detail | null;
  route: Route;
  /** What the dashboard adds: buttons beside the title, a notice below it, and a card at the side. */
  actions?: ComponentChildren;
  notice?: ComponentChildren;
  aside?: ComponentChildren;
}

function Heading({ incident, actions }: PageProps & { incident: Incident }): JSX.Element {
  const { object } = incident;
  return (
    <div class="heading line wrap spread">
      <div>
        <div class="line wrap">
          <PageTitle title={objectName(object)} />
          <SeverityBadge severity={incident.severity} />
          <StateBadges incident={incident} />
        </div>
        <p class="muted">
          {resourceName(object)} in cluster {object.cluster} · incident <code>{incident.id}</code>
        </p>
      </div>
      <div class="line wrap">
        <CopyButton label="Copy bug report" text={() => bugReport([incident])} />
        {actions}
      </div>
    </div>
  );
}

export function IncidentPage(props: PageProps): JSX.Element {
  const { detail, route, notice } = props;
  const back = (
    <a class="back line" href={linkTo({ ...route, incident: undefined })}>
      <Icon name="back" />
      All incidents
    </a>
  );
  if (!detail) {
    return (
      <>
        {back}
        <div class="heading stack">
          <PageTitle title="No such incident" />
          <p class="muted">It may have expired, have become an effect of another, or belong to a different log.</p>
        </div>
      </>
    );
  }
  const { incident } = detail;
  return (
    <>
      {back}
      <Heading incident={incident} {...props} />
      {notice}
      <Verdict detail={detail} />
      <Timeline incident={incident} />
      <div class="columns top-aligned">
        <div class="stack">
          <Values incident={incident} />
          <Fixes fixes={incident.fixes} />
          <EvidenceTable incident={incident} />
        </div>
        <div class="stack">
          {props.aside}
          <Effects incident={incident} />
          <Cost detail={detail} />
          <Actors incident={incident} />
        </div>
      </div>
    </>
  );
}
