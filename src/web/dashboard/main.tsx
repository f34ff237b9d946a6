import type { JSX } from 'preact';
import type { LiveView } from '../../server/live-view.js';
import { clock } from '../format.js';
import { IncidentPage } from '../incident/page.js';
import { OverviewPage } from '../overview/page.js';
import { Notice } from '../parts/badges.js';
import { mount, Shell } from '../parts/shell.js';
import { queryOf, type Route, useRoute } from '../route.js';
import { Unauthorized, useLiveView } from './client.js';
import { HandlingActions, HandlingNotices, Silences } from './handling.js';
import { SignIn } from './sign-in.js';
import { SourceNotices, Sources, SourcesBadge } from './sources.js';

function Page({ view, route }: { view: LiveView; route: Route }): JSX.Element {
  if (view.page === 'overview') {
    return (
      <OverviewPage overview={view.overview} route={route}>
        <Sources sources={view.sources} now={view.now} />
        <Silences silences={view.silences} />
      </OverviewPage>
    );
  }
  const { detail, handling } = view;
  return (
    <IncidentPage
      key={detail?.incident.id}
      detail={detail}
      route={route}
      actions={detail && <HandlingActions detail={detail} handling={handling} />}
      notice={<HandlingNotices handling={handling} />}
    />
  );
}

function App(): JSX.Element {
  const route = useRoute();
  const { view, error } = useLiveView(queryOf(route));
  if (error instanceof Unauthorized)
    return (
      <Shell>
        <SignIn />
      </Shell>
    );
  const disconnected = <span class="badge critical">disconnected</span>;
  return (
    <Shell status={error ? disconnected : view && <SourcesBadge sources={view.sources} />}>
      {error && (
        <Notice tone="critical">
          <b>This page is not updating</b> ({error.message}). {view && `It shows the state at ${clock(view.now)} UTC. `}
          Trying again.
        </Notice>
      )}
      {view && !error && <SourceNotices sources={view.sources} />}
      {view && <Page view={view} route={route} />}
    </Shell>
  );
}

mount(<App />);
