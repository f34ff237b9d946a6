import * as z from 'zod';
import { Timing } from '../model/alerts/timing.js';
import { ReceiverSettings, receiverName } from './receivers/index.js';

const Receivers = z.array(ReceiverSettings).superRefine((receivers, context) => {
  const names = receivers.map(receiverName);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) === index) continue;
    context.addIssue({ code: 'custom', path: [index], message: `two receivers are called ${name}; give each a name` });
  }
});

/** The pipeline file's `alerts` section. */
export const AlertSettings = Timing.extend({ receivers: Receivers.default([]) });
export type AlertSettings = z.infer<typeof AlertSettings>;

const SECRET_VARIABLE = 'KUBEFLAP_WEBHOOK_SECRET';

/** Adds the receiver that `--webhook URL` stands for, if it was given. */
export function withWebhook(settings: AlertSettings, url: string | undefined): AlertSettings {
  if (url === undefined) return settings;
  const secret = process.env[SECRET_VARIABLE] ? { env: SECRET_VARIABLE } : undefined;
  // No receiver in a file can have this name.
  const receiver = { ...ReceiverSettings.parse({ type: 'webhook', url, secret }), name: '--webhook' };
  return { ...settings, receivers: [...settings.receivers, receiver] };
}
