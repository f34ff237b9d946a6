import { createHash } from 'node:crypto';
import { isoTime, MINUTE } from '../base/time.js';
import {
  type Circumstances,
  type Plan,
  reminderIsDue,
  type SourceAlert,
  type SourceHealth,
} from '../model/alerts/alert.js';
import { matchesSource } from '../model/alerts/matcher.js';
import { type Notification, type NotificationType, toNotification } from '../model/alerts/notification.js';
import { routesSource } from '../model/alerts/route.js';
import type { SourceState, SourceStatus } from '../model/source-status.js';
import { clip } from './message.js';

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
  const endNote = health
    ? 'Events are arriving again.'
    : 'It is no longer watched: it was removed, or has been silent for a week.';
  const notification = toNotification(type, now, {
    key: alert.key,
    status: firing ? 'firing' : 'resolved',
    severity: 'warning',
    title: `no audit events from ${name}`,
    startedAt: isoTime(alert.startedAt),
    labels: { source: name },
    note: firing ? STALLED_NOTE : endNote,
  });
  return { ...notification, source: { name, lastDataAt: health?.lastDataAt } };
}

function newAlert({ name, lastDataAt }: SourceHealth, now: number): SourceAlert {
  const key = `source-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
  return { key, source: name, startedAt: now, lastDataAt };
}

function isNews({ name, state }: SourceHealth, { route, muting }: Circumstances): boolean {
  const silenced = muting.silences.some(({ matcher }) => matchesSource(matcher, name));
  return state === 'stalled' && routesSource(route, name) && !silenced;
}

function nextStep(
  { key, startedAt, toldAt, lastDataAt }: SourceAlert,
  health: SourceHealth | undefined,
  circumstances: Circumstances,
): 'drop' | 'keep' | NotificationType {
  if (toldAt === undefined) {
    if (!health || !isNews(health, circumstances)) return 'drop';
    return circumstances.now - startedAt >= health.grace ? 'source.stalled' : 'keep';
  }
  // Silence is timed afresh after a restart, so only new data proves a recovery.
  if (!health || (health.state === 'flowing' && health.lastDataAt !== lastDataAt)) return 'source.recovered';
  return isNews(health, circumstances) && reminderIsDue(key, toldAt, circumstances) ? 'source.reminder' : 'keep';
}

/** `sources` is everything that is being watched. */
export function planSources(
  previous: readonly SourceAlert[],
  sources: readonly SourceHealth[],
  circumstances: Circumstances,
): Plan<SourceAlert> {
  const { now } = circumstances;
  const plan: Plan<SourceAlert> = { alerts: [], notifications: [] };
  const newcomers = sources
    .filter(({ name, state }) => state === 'stalled' && !previous.some(({ source }) => source === name))
    .map((health) => newAlert(health, now));
  for (const alert of [...previous, ...newcomers]) {
    const health = sources.find(({ name }) => name === alert.source);
    const step = nextStep(alert, health, circumstances);
    if (step === 'keep') plan.alerts.push(alert);
    if (step === 'keep' || step === 'drop') continue;
    plan.notifications.push(notify(step, alert, health, now));
    if (step !== 'source.recovered') plan.alerts.push({ ...alert, toldAt: now });
  }
  return plan;
}

/** A broker restarts, and clusters come back one by one after an outage; neither is worth a page. */
const GRACE = 5 * MINUTE;

const STATES: Record<SourceState, SourceHealth['state']> = {
  starting: 'unknown',
  stopped: 'unknown',
  'catching-up': 'flowing',
  live: 'flowing',
  'no-data': 'stalled',
  failing: 'stalled',
};

/** The source, then each of its clusters as `source/cluster`: one can fall silent while the others keep it busy. */
export function healthOf({ name, state, lastDataAt, clusters }: SourceStatus): SourceHealth[] {
  const blamesCluster = state === 'live' && clusters.some(({ silent }) => !silent);
  const whenSilent = blamesCluster ? 'stalled' : 'unknown';
  return [
    { name, state: STATES[state], grace: state === 'failing' ? GRACE : 0, lastDataAt: lastDataAt ?? undefined },
    ...clusters.map(
      (cluster): SourceHealth => ({
        name: `${name}/${cluster.name}`,
        state: cluster.silent ? whenSilent : 'flowing',
        grace: GRACE,
        lastDataAt: cluster.latestWrite,
      }),
    ),
  ];
}
