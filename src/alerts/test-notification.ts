import { isoTime } from '../base/time.js';
import { type Notification, toNotification } from '../model/alerts/notification.js';
import type { Severity } from '../model/incident.js';

/** It lists no incident, so that nothing downstream acts on a made-up one. */
export function testNotification(severity: Severity, resolved: boolean, now: number): Notification {
  return toNotification(resolved ? 'test.resolved' : 'test.opened', now, {
    key: 'test',
    status: resolved ? 'resolved' : 'firing',
    severity,
    title: 'kubeflap can reach this receiver',
    startedAt: isoTime(now),
    labels: {},
    note: 'Somebody ran kubeflap test-alert. Nothing is wrong.',
  });
}
