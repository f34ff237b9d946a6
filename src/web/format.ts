import type { ObjectId } from '../kubernetes/identity.js';
import { formatTime } from '../report/numbers.js';
import { isoTime } from '../time.js';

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
