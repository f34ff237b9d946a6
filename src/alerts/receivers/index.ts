import * as z from 'zod';
import { UsageError } from '../../base/errors.js';
import { AlertmanagerSettings, alertmanager } from './alertmanager.js';
import { PagerDutySettings, pagerDuty } from './pagerduty.js';
import type { Receiver } from './receiver.js';
import { SlackSettings, slack } from './slack.js';
import { TeamsSettings, teams } from './teams.js';
import { WebhookSettings, webhook } from './webhook.js';

export const ReceiverSettings = z.discriminatedUnion('type', [
  WebhookSettings,
  SlackSettings,
  TeamsSettings,
  PagerDutySettings,
  AlertmanagerSettings,
]);
export type ReceiverSettings = z.infer<typeof ReceiverSettings>;

/** A receiver with its secrets read, ready to be sent to. */
export interface Destination extends Receiver {
  name: string;
  settings: ReceiverSettings;
}

const RECEIVERS: { [S in ReceiverSettings as S['type']]: (settings: S) => Receiver } = {
  webhook,
  slack,
  teams,
  pagerduty: pagerDuty,
  alertmanager,
};

export function receiverName({ name, type }: ReceiverSettings): string {
  return name ?? type;
}

export function toDestination(settings: ReceiverSettings): Destination {
  const name = receiverName(settings);
  try {
    return { ...RECEIVERS[settings.type](settings as never), name, settings };
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`receiver ${name}: ${error.message}`) : error;
  }
}
