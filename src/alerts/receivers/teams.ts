import * as z from 'zod';
import type { Notification } from '../../model/alerts/notification.js';
import { describeNotification, type Message, withoutFixSteps } from '../message.js';
import { CommonSettings, type Receiver, readUrl, Url } from './receiver.js';

export const TeamsSettings = CommonSettings.extend({ type: z.literal('teams'), url: Url });

/** Teams refuses messages of about 28 KB. */
const MAX_BYTES = 26_000;
const COLORS = { info: 'Default', warning: 'Warning', critical: 'Attention' };

/** A TextRun, unlike a TextBlock or a Fact, is not read as Markdown. */
function paragraph(text: string, style: object = {}, spacing = 'Small'): object {
  return { type: 'RichTextBlock', spacing, inlines: [{ type: 'TextRun', text, ...style }] };
}

function card({ headline, summary, facts, fix, footer }: Message, { alert }: Notification): string {
  const color = alert.status === 'resolved' ? 'Good' : COLORS[alert.severity];
  const body = [
    paragraph(headline, { weight: 'Bolder', size: 'Medium', color }),
    ...(summary ? [paragraph(summary)] : []),
    ...facts.flatMap(({ label, lines }) => [
      paragraph(label, { weight: 'Bolder' }),
      ...lines.map((line) => paragraph(line, {}, 'None')),
    ]),
    ...fix.map(({ text, code }, index) =>
      paragraph(text, { fontType: code ? 'Monospace' : undefined, weight: index === 0 ? 'Bolder' : undefined }),
    ),
    ...(footer ? [paragraph(footer, { isSubtle: true })] : []),
  ];
  const content = { type: 'AdaptiveCard', version: '1.2', msteams: { width: 'Full' }, body };
  const attachment = { contentType: 'application/vnd.microsoft.card.adaptive', content };
  return JSON.stringify({ type: 'message', attachments: [attachment] });
}

export function teams(settings: z.infer<typeof TeamsSettings>): Receiver {
  const url = readUrl(settings.url);
  return {
    pace: 250,
    request(notification) {
      const message = describeNotification(notification);
      const whole = card(message, notification);
      const body = Buffer.byteLength(whole) <= MAX_BYTES ? whole : card(withoutFixSteps(message), notification);
      return { url, headers: {}, body };
    },
  };
}
