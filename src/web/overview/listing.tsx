import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount, plural } from '../../base/numbers.js';
import { formatDuration, SECOND } from '../../base/time.js';
import type { Overview, Row } from '../../report/html/views.js';
import { actorName, objectName } from '../format.js';
import { SeverityBadge, StateBadges } from '../parts/badges.js';
import { Card, Headings } from '../parts/card.js';
import { Path } from '../parts/path.js';
import { Sparkline } from '../parts/sparkline.js';
import { linkTo, type Route, replaceRoute } from '../route.js';
import { Filters } from './filters.js';

/** Coming back from an incident, the reader goes on from its row. */
let lastOpened: string | undefined;

interface ListingProps {
  overview: Overview;
  route: Route;
}

function IncidentRow({ row, overview, route }: ListingProps & { row: Row }): JSX.Element {
  const { id, groupId, severity, kind, cause, object, fields, actors, periodSeconds } = row.worst;
  const where = overview.facets.cluster.length > 1 ? `${object.cluster} · ` : '';
  return (
    <tr class={row.worst.status}>
      <td>
        <SeverityBadge severity={severity} />
      </td>
      <td>
        <div class="line">
          <a
            class="row-link clip"
            href={linkTo({ ...route, incident: id })}
            data-incident={id}
            onClick={() => {
              lastOpened = id;
            }}
          >
            {objectName(object)}
          </a>
          {row.size > 1 && (
            <a class="badge more" href={linkTo({ ...route, page: undefined, groupId })}>
              +{formatCount(row.size - 1)} more
            </a>
          )}
        </div>
        <div class="line muted">
          <span class="clip">{where + object.resource}</span>
          <StateBadges incident={row.worst} />
          {Object.entries(row.muted ?? {}).map(
            ([state, count]) =>
              count > 0 && (
                <span key={state} class="badge">
                  {count < row.size ? `${formatCount(count)} ${state}` : state}
                </span>
              ),
          )}
        </div>
      </td>
      <td>
        <div class="clip">
          {kind}
          {cause && <span class="muted"> · {cause}</span>}
        </div>
        {fields[0] && <Path path={fields[0].path} />}
      </td>
      <td>
        {actors.slice(0, 2).map((actor, index) => (
          <div key={index} class="clip">
            {actorName(actor)}
            {index === 1 && actors.length > 2 && ` +${actors.length - 2}`}
          </div>
        ))}
      </td>
      <td>
        <Sparkline values={row.activity} />
      </td>
      <td class="number">
        {formatCount(row.writes)}
        <div class="muted">{periodSeconds !== null && `every ${formatDuration(periodSeconds * SECOND)}`}</div>
      </td>
    </tr>
  );
}

export function Listing(props: ListingProps): JSX.Element {
  const { overview, route } = props;
  const { rows, page, pages, groups, incidents } = overview.listing;
  const table = useRef<HTMLTableElement>(null);
  useEffect(() => {
    table.current?.querySelector<HTMLElement>(`[data-incident="${CSS.escape(lastOpened ?? '')}"]`)?.focus();
    lastOpened = undefined;
  }, []);
  const turnTo = (next: number): void => {
    replaceRoute({ ...route, page: String(next) });
    table.current?.closest('section')?.scrollIntoView();
  };
  const count = `${plural(incidents, 'incident')} in ${route.groupId ? 'this group' : plural(groups, 'group')}`;
  return (
    <Card title="Worst first" aside={<output>{count}</output>}>
      <Filters facets={overview.facets} route={route} />
      {rows.length === 0 ? (
        <p class="empty muted">No incident matches these filters.</p>
      ) : (
        <table class="listing" ref={table}>
          <Headings words={['Severity', 'Object', 'Problem', 'Actors', 'Activity']} figures={['Writes']} />
          <tbody>
            {rows.map((row) => (
              <IncidentRow key={row.worst.id} row={row} {...props} />
            ))}
          </tbody>
        </table>
      )}
      {pages > 1 && (
        <nav class="pager line" aria-label="Pages">
          <button type="button" disabled={page === 1} onClick={() => turnTo(page - 1)}>
            Previous
          </button>
          Page {page} of {pages}
          <button type="button" disabled={page === pages} onClick={() => turnTo(page + 1)}>
            Next
          </button>
        </nav>
      )}
    </Card>
  );
}
