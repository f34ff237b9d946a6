import { formatTime } from '../base/numbers.js';
import { isoTime } from '../base/time.js';
import type { ObjectId } from '../kubernetes/identity.js';
import type { Incident } from '../model/incident.js';

/** `2026-03-02 09:00:05`, in UTC like the log, so that two people read the same thing. */
export function dateTime(time: string | number): string {
  return formatTime(isoTime(new Date(time).getTime()));
}

/** `09:00:05` */
export function clock(time: string | number): string {
  return dateTime(time).slice(11);
}

/** `shop/web` */
export function objectName({ namespace, name }: ObjectId): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** An actor's name where it stands alone. Only the article is ours to capitalize. */
export function actorName(actor: { name: string } | undefined): string {
  return actor?.name.replace(/^the /, 'The ') ?? '';
}

/** The date, for a time in an incident that spans several: `03-02 `. */
export function dayWithin({ firstSeen, lastSeen }: Incident, time: string): string {
  return firstSeen.slice(0, 10) === lastSeen.slice(0, 10) ? '' : `${time.slice(5, 10)} `;
}
