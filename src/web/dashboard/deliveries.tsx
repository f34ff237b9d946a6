import type { JSX } from 'preact';
import { formatTime, plural } from '../../base/numbers.js';
import type { Delivery, ReceiverTrouble } from '../../store/outbox.js';
import { Notice } from '../parts/badges.js';
import { Card } from '../parts/card.js';

export function ReceiverNotice({ receiver, state, reason, undelivered, since }: ReceiverTrouble): JSX.Element {
  return (
    <Notice tone="critical">
      <b>
        Receiver {receiver} is {state === 'refusing' ? 'refusing alerts' : 'failing'}
      </b>{' '}
      ({reason}). {plural(undelivered, 'message has', 'messages have')} not been delivered since {formatTime(since)}{' '}
      UTC.
    </Notice>
  );
}

function toneOf({ state, reason }: Delivery): string {
  if (reason) return 'critical';
  return state === 'delivered' ? 'good' : 'info';
}

export function Messages({ deliveries }: { deliveries: Delivery[] }): JSX.Element {
  return (
    <Card title="Alert messages">
      {deliveries.length === 0 && <p class="muted">No receiver has been told of this incident.</p>}
      {deliveries.map((delivery, index) => (
        <div key={index}>
          <div class="line spread">
            <b>
              {delivery.type.replace('incident.', '')} to {delivery.receiver}
            </b>
            <span class={`badge ${toneOf(delivery)}`}>{delivery.state}</span>
          </div>
          <p class="muted">
            {formatTime(delivery.createdAt)} UTC
            {delivery.reason && `, ${delivery.reason} after ${plural(delivery.attempts, 'attempt')}`}
          </p>
        </div>
      ))}
    </Card>
  );
}
