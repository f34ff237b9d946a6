import type { JSX, RenderableProps } from 'preact';
import { formatBytes, formatCount, formatShare, formatTime, plural } from '../../base/numbers.js';
import { examinedNothing } from '../../report/examined.js';
import type { Overview } from '../../report/html/views.js';
import { Notice } from '../parts/badges.js';
import { Card, Tile } from '../parts/card.js';
import { RateChart, type Series } from '../parts/rate-chart.js';
import { PageTitle } from '../parts/shell.js';
import type { Route } from '../route.js';
import { Coverage } from './coverage.js';
import { Listing } from './listing.js';

/** Good news always says how far it reaches. */
function headline({ openGroups, incidents, stats, hidden }: Overview, knownUntil: string | undefined): string {
  const urgent = openGroups.critical + openGroups.warning;
  if (urgent > 0) return `${plural(urgent, 'problem needs', 'problems need')} attention`;
  if (incidents.total === 0 && examinedNothing(stats)) return 'No writes to examine';
  if (knownUntil === undefined)
    return incidents.total > 0 ? 'No urgent incident is stored' : 'Nothing has been examined yet';
  const reach = `${hidden === undefined ? '' : ' in the chosen namespaces'} up to ${formatTime(knownUntil)} UTC`;
  if (incidents.open > 0) return `Nothing urgent${reach}`;
  return `${incidents.total > 0 ? 'No open incidents' : 'No incidents'}${reach}`;
}

function Tiles({ overview }: { overview: Overview }): JSX.Element {
  const { openGroups, incidents, perDay, bill, stats } = overview;
  const severities = Object.entries(openGroups).filter(([, count]) => count > 0);
  const groups = severities.reduce((total, [, count]) => total + count, 0);
  return (
    <dl class="tiles stack">
      <Tile label="Open groups" value={formatCount(groups)}>
        {severities.map(([severity, count]) => `${formatCount(count)} ${severity}`).join(' · ') || 'none'}
      </Tile>
      <Tile label="Wasted writes a day" value={formatCount(perDay.storedWrites)}>
        stored by {plural(incidents.open, 'open incident')}
      </Tile>
      <Tile label="Wasted audit log a day" value={formatBytes(perDay.logBytes)}>
        {bill ? `incidents are ${formatShare(1 - bill.unexplained.logShare)} of this log` : 'at the present rate'}
      </Tile>
      {stats ? (
        <Tile label="Writes without bodies" value={formatShare(stats.bodies.missing / (stats.bodies.examined || 1))}>
          {formatCount(stats.bodies.missing)} of {formatCount(stats.bodies.examined)} examined
        </Tile>
      ) : (
        <Tile label="Resolved" value={formatCount(incidents.total - incidents.open)}>
          of {plural(incidents.total, 'incident')}
        </Tile>
      )}
    </dl>
  );
}

/** The end of the username, where that says more than the manager does. */
function accountOf(manager: string, username: string): string {
  const account = username.slice(username.lastIndexOf(':') + 1);
  return account === manager || account === '*' ? '' : account;
}

function Traffic({ overview: { rate, writers, stats } }: { overview: Overview }): JSX.Element | null {
  if (rate.axis.length === 0) return null;
  const series: Series[] = [
    { label: 'In incidents, without their effects', writes: rate.inIncidents, tone: 'foreground' },
  ];
  if (rate.all) series.unshift({ label: 'All writes', writes: rate.all, tone: 'background' });
  const most = Math.max(1, ...writers.map(({ writes }) => writes));
  return (
    <div class="columns">
      <Card title="Write rate">
        <RateChart axis={rate.axis} series={series} />
      </Card>
      <Card title="Noisiest writers" aside={stats ? 'healthy or not' : 'in incidents'}>
        <ol class="ranking stack">
          {writers.map(({ manager, username, writes }) => (
            <li key={`${manager} ${username}`}>
              <span class="clip" title={`${manager} as ${username}`}>
                {manager} <span class="muted">{accountOf(manager, username)}</span>
              </span>
              <span class="number">{formatCount(writes)}</span>
              <i style={{ width: `${(100 * writes) / most}%` }} />
            </li>
          ))}
        </ol>
      </Card>
    </div>
  );
}

interface PageProps {
  overview: Overview;
  route: Route;
  /** The time up to which writes have been examined. */
  knownUntil: string | undefined;
}

/** The children are further cards, after the incidents. */
export function OverviewPage({ overview, route, knownUntil, children }: RenderableProps<PageProps>): JSX.Element {
  const clusters = [...new Set([...overview.facets.cluster, ...(overview.stats?.clusters ?? [])])];
  const where = clusters.length === 1 ? `cluster ${clusters[0]}` : plural(clusters.length, 'cluster');
  return (
    <>
      <div class="heading stack">
        <PageTitle title={headline(overview, knownUntil)} />
        <p class="muted">
          {overview.incidents.total > 0 ? plural(overview.incidents.total, 'incident') : 'None found'}
          {clusters.length > 0 && ` in ${where}`}.
          {overview.incidents.total > 1 && ' Incidents with one cause and the same actors form a group.'}
        </p>
      </div>
      {!!overview.hidden && (
        <Notice tone="warning">
          <b>This report leaves out {plural(overview.hidden, 'incident')}</b> outside the namespaces given with{' '}
          <code>--namespace</code>. The culprit is often cluster-scoped.
        </Notice>
      )}
      {overview.caveats?.map((caveat) => (
        <Notice key={caveat} tone="warning">
          {caveat}
        </Notice>
      ))}
      <Tiles overview={overview} />
      <Traffic overview={overview} />
      {overview.incidents.total > 0 && <Listing overview={overview} route={route} />}
      {children}
      <Coverage overview={overview} />
    </>
  );
}
