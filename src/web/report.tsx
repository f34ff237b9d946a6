import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatTimeRange } from '../base/numbers.js';
import type { Report } from '../model/report.js';
import { detailOf, overviewOf } from '../report/html/views.js';
import { IncidentPage } from './incident/page.js';
import { OverviewPage } from './overview/page.js';
import { mount, Shell } from './parts/shell.js';
import { type Route, useRoute } from './route.js';

const report = JSON.parse(document.getElementById('report')?.textContent ?? '') as Report;

function ReportOverview({ route }: { route: Route }): JSX.Element {
  const overview = useMemo(() => overviewOf(report, route), [route]);
  return <OverviewPage overview={overview} route={route} knownUntil={report.stats?.to ?? undefined} />;
}

function App(): JSX.Element {
  const route = useRoute();
  const { from, to } = report.stats ?? {};
  return (
    <Shell status={from && to && formatTimeRange(from, to)}>
      {route.incident ? (
        <IncidentPage key={route.incident} detail={detailOf(report, route.incident)} route={route} />
      ) : (
        <ReportOverview route={route} />
      )}
    </Shell>
  );
}

mount(<App />);
