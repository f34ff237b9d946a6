import { HOUR, isoTime, SECOND } from '../base/time.js';
import { type Circumstances, type GroupAlert, type Plan, reminderIsDue, type Told } from '../model/alerts/alert.js';
import { isAcknowledged, isSilenced } from '../model/alerts/muting.js';
import {
  MAX_LISTED_INCIDENTS,
  type Notification,
  type NotificationType,
  toNotification,
} from '../model/alerts/notification.js';
import { routesIncident } from '../model/alerts/route.js';
import { type Group, worstFirst } from '../model/group.js';
import { type Incident, severityRank } from '../model/incident.js';
import { endOf } from '../model/lifetime.js';
import { assignIncidents } from './grouping.js';
import { clip, groupTitle } from './message.js';

type Announced = GroupAlert & { told: Told };

/** Of an alert's steps, those that give an `alert` keep it going. */
interface Step {
  alert?: GroupAlert;
  ended?: GroupAlert;
  notification?: Notification;
}

export type GroupPlan = Plan<GroupAlert> & { ended: GroupAlert[] };

/** A rollout reaches cluster after cluster; that is worth a message now and then, not at every doubling. */
const SPREAD_INTERVAL = HOUR;

function isGroup(incidents: readonly Incident[]): incidents is Group {
  return incidents.length > 0;
}

function sharedLabels(group: Group): Record<string, string> {
  const candidates: Record<string, (incident: Incident) => string> = {
    kind: ({ kind }) => kind,
    cause: ({ cause }) => cause ?? '',
    cluster: ({ object }) => object.cluster,
    namespace: ({ object }) => object.namespace,
    owner: ({ actors }) => actors.find(({ owner }) => owner)?.owner?.name ?? '',
  };
  const shared = Object.entries(candidates).filter(
    ([, read]) => read(group[0]) && group.every((incident) => read(incident) === read(group[0])),
  );
  return Object.fromEntries(shared.map(([label, read]) => [label, clip(read(group[0]), 253)]));
}

function notify(
  type: NotificationType,
  { key, startedAt, told }: Announced,
  incidents: readonly Incident[],
  now: number,
  details: Pick<Notification['alert'], 'note' | 'previousSeverity'> = {},
): Notification {
  const { severity, labels, title } = told;
  const status = type === 'incident.resolved' ? 'resolved' : 'firing';
  const alert = { key, status, severity, title, startedAt: isoTime(startedAt), labels, ...details } as const;
  return toNotification(type, now, alert, incidents);
}

function open(alert: GroupAlert, group: Group, now: number): Step & { alert: GroupAlert } {
  const told: Told = {
    at: now,
    severity: group[0].severity,
    count: group.length,
    title: groupTitle(group),
    labels: sharedLabels(group),
    acknowledged: false,
  };
  return { alert: { ...alert, told }, notification: notify('incident.opened', { ...alert, told }, group, now) };
}

/** For an alert with nothing open. It outlasts its incidents, so that a fight that resumes is no news. */
function windDown(alert: Announced, members: Incident[], { now, timing, final }: Circumstances): Step {
  const { quietSince = now, told } = alert;
  const safeAt = members.reduce(
    (latest, incident) => {
      const ended = incident.status === 'open' ? quietSince : Math.min(quietSince, endOf(incident));
      return Math.max(latest, ended + timing.resolveAfterSeconds * SECOND);
    },
    quietSince + timing.groupWaitSeconds * SECOND,
  );
  if (now < safeAt && !final) return { alert: { ...alert, quietSince } };

  let note = 'It has stopped.';
  if (members.length === 0) note = 'Withdrawn: on further evidence, this is not an incident of its own.';
  else if (members.some(({ status }) => status === 'open')) note = "It no longer matches this receiver's route.";
  const title = isGroup(members) ? groupTitle(members) : told.title;
  const ended = { ...alert, told: { ...told, title } };
  return { ended, notification: notify('incident.resolved', ended, members, now, { note }) };
}

function followUp(alert: Announced, ongoing: Incident[], circumstances: Circumstances): Step {
  const { now, muting, final, acknowledges } = circumstances;
  const { told } = alert;
  const audible = ongoing.filter((incident) => !isSilenced(muting, incident));
  const tell = (type: NotificationType, group: Group, change: Partial<Told>, details = {}): Step => {
    const count = Math.max(told.count, group.length);
    const next = { ...alert, told: { ...told, at: now, count, title: groupTitle(group), ...change } };
    return { alert: next, notification: notify(type, next, group, now, details) };
  };

  // People acknowledge the message that they got, whichever of its incidents they name.
  if (!isGroup(audible) || alert.members.some(({ id }) => isAcknowledged(muting, id, audible[0].severity))) {
    if (!acknowledges || told.acknowledged || !isGroup(ongoing)) return { alert };
    return tell('incident.acknowledged', ongoing, { acknowledged: true });
  }

  const { severity } = audible[0];
  if (severityRank(severity) > severityRank(told.severity)) {
    const details = { note: `It is now ${severity}.`, previousSeverity: told.severity };
    return tell('incident.worsened', audible, { severity, acknowledged: false }, details);
  }
  if (audible.length >= 2 * told.count && (final || now - told.at >= SPREAD_INTERVAL)) {
    const note = `It has spread from ${told.count} to ${audible.length} objects.`;
    return tell('incident.worsened', audible, {}, { note });
  }
  return reminderIsDue(alert.key, told.at, circumstances) ? tell('incident.reminder', audible, {}) : { alert };
}

/** An alert on short-lived objects would otherwise gather members for as long as it fires. */
function withoutOldMembers(alert: Announced, members: Incident[], { now, timing }: Circumstances): Announced {
  const old = members
    .filter((incident) => incident.status === 'resolved')
    .filter((incident) => now >= endOf(incident) + timing.resolveAfterSeconds * SECOND);
  const surplus = new Set(old.slice(MAX_LISTED_INCIDENTS).map(({ id }) => id));
  return { ...alert, members: alert.members.filter(({ id }) => !surplus.has(id)) };
}

function advance(alert: GroupAlert, circumstances: Circumstances): Step[] {
  const { now, timing, final, route, incidents } = circumstances;
  const members = alert.members.flatMap(({ id }) => incidents.get(id) ?? []).sort(worstFirst);
  const { told } = alert;
  if (!told) {
    const waiting = !final && now - alert.startedAt < timing.groupWaitSeconds * SECOND;
    if (waiting || !isGroup(members)) return [{ alert }];
    const opening = open(alert, members, now);
    return [{ notification: opening.notification }, ...advance(opening.alert, circumstances)];
  }
  const ongoing = members.filter((incident) => incident.status === 'open' && routesIncident(route, incident));
  if (ongoing.length === 0) return [windDown({ ...alert, told }, members, circumstances)];
  const active = withoutOldMembers({ ...alert, told, quietSince: undefined }, members, circumstances);
  return [followUp(active, ongoing, circumstances)];
}

/** Compares the incidents as they stand with what one receiver has been told. Asking twice changes nothing. */
export function planGroups(previous: readonly GroupAlert[], circumstances: Circumstances): GroupPlan {
  const steps = assignIncidents(previous, circumstances).flatMap((alert) => advance(alert, circumstances));
  return {
    alerts: steps.flatMap(({ alert }) => alert ?? []),
    ended: steps.flatMap(({ ended }) => ended ?? []),
    notifications: steps.flatMap(({ notification }) => notification ?? []),
  };
}
