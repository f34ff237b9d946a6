import { createHash } from 'node:crypto';
import { isoTime } from '../time.js';
import { type Circumstances, type Plan, reminderIsDue, type SourceAlert, type SourceHealth } from './alert.js';
import { matchesSource } from './matcher.js';
import type { Notification, NotificationType } from './notification.js';
import { routesSource } from './route.js';
import { clip } from './text.js';

const STALLED_NOTE =
  'A cluster writes all the time, so a silent source is a broken one. Until it recovers, new fights go unseen ' +
  "and open ones stay open. Check kubeflap's log, its credentials, and that audit logging is still on.";

function notify(
  type: NotificationType,
  alert: SourceAlert,
  health: SourceHealth | undefined,
  now: number,
): Notification {
  const name = clip(alert.source, 200);
  const firing = type !== 'source.recovered';
  const endNote = health ? 'Events are arriving again.' : 'The source is no longer configured.';
  return {
    version: 1,
    type,
    timestamp: isoTime(now),
    alert: {
      key: alert.key,
      status: firing ? 'firing' : 'resolved',
      severity: 'warning',
      title: `no audit events from ${name}`,
      startedAt: isoTime(alert.startedAt),
      labels: { source: name },
      note: firing ? STALLED_NOTE : endNote,
    },
    incidents: [],
    omitted: 0,
    source: { name, lastDataAt: health?.lastDataAt === undefined ? undefined : isoTime(health.lastDataAt) },
  };
}

/** `sources` is every configured source. */
export function planSources(
  previous: readonly SourceAlert[],
  sources: readonly SourceHealth[],
  circumstances: Circumstances,
): Plan<SourceAlert> {
  const { now, route, muting } = circumstances;
  const plan: Plan<SourceAlert> = { alerts: [], notifications: [] };
  const isNews = ({ name, state }: SourceHealth): boolean =>
    state === 'stalled' &&
    routesSource(route, name) &&
    !muting.silences.some(({ matcher }) => matchesSource(matcher, name));
  const tell = (type: NotificationType, alert: SourceAlert, health: SourceHealth): void => {
    plan.alerts.push({ ...alert, toldAt: now });
    plan.notifications.push(notify(type, alert, health, now));
  };

  for (const alert of previous) {
    const health = sources.find(({ name }) => name === alert.source);
    if (!health || health.state === 'flowing') plan.notifications.push(notify('source.recovered', alert, health, now));
    else if (isNews(health) && reminderIsDue(alert.key, alert.toldAt, circumstances)) {
      tell('source.reminder', alert, health);
    } else plan.alerts.push(alert);
  }
  for (const health of sources.filter(isNews)) {
    if (previous.some(({ source }) => source === health.name)) continue;
    const key = `source-${createHash('sha256').update(health.name).digest('hex').slice(0, 12)}`;
    tell('source.stalled', { key, source: health.name, startedAt: now, toldAt: now }, health);
  }
  return plan;
}
