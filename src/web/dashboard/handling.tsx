import type { JSX } from 'preact';
import { formatTime } from '../../base/numbers.js';
import type { Detail } from '../../report/html/views.js';
import type { Handling, ShownSilence } from '../../server/live-view.js';
import { Notice } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { Icon } from '../parts/icon.js';
import { useChange } from './client.js';
import { SilenceButton } from './silence-dialog.js';

export function HandlingActions({ detail, handling }: { detail: Detail; handling: Handling }): JSX.Element {
  const [change, failure] = useChange();
  const path = `incidents/${encodeURIComponent(detail.incident.id)}/acknowledgement`;
  const acknowledged = handling.acknowledgement !== undefined;
  return (
    <>
      <SilenceButton detail={detail} />
      {(acknowledged || detail.incident.status === 'open') && (
        <button
          type="button"
          class={acknowledged ? undefined : 'primary'}
          onClick={() => change(acknowledged ? 'DELETE' : 'PUT', path)}
        >
          {!acknowledged && <Icon name="check" />}
          {acknowledged ? 'Unacknowledge' : 'Acknowledge'}
        </button>
      )}
      {failure && <Notice tone="critical">{failure}</Notice>}
    </>
  );
}

function SilenceLine({ silence: { id, terms, expiresAt, comment } }: { silence: ShownSilence }): JSX.Element {
  const [change, failure] = useChange();
  return (
    <>
      <div class="notice line handled">
        <Icon name="silence" />
        <span>
          <b>Silenced</b> until {formatTime(expiresAt)} UTC: <code>{terms}</code> {comment && <q>{comment}</q>}
        </span>
        <button type="button" onClick={() => change('DELETE', `silences/${encodeURIComponent(id)}`)}>
          End silence
        </button>
      </div>
      {failure && <Notice tone="critical">{failure}</Notice>}
    </>
  );
}

const silenceLine = (silence: ShownSilence): JSX.Element => <SilenceLine key={silence.id} silence={silence} />;

export function HandlingNotices({ handling: { acknowledgement, silences } }: { handling: Handling }): JSX.Element {
  return (
    <>
      {acknowledgement && (
        <p class="notice line handled good" role="status">
          <Icon name="check" />
          <span>
            <b>Acknowledged</b> at {formatTime(acknowledgement.createdAt)} UTC. It sends no reminders until it gets
            worse or ends. {acknowledgement.comment && <q>{acknowledgement.comment}</q>}
          </span>
        </p>
      )}
      {silences.map(silenceLine)}
    </>
  );
}

export function Silences({ silences }: { silences: ShownSilence[] }): JSX.Element | null {
  if (silences.length === 0) return null;
  return <Card title="Silences">{silences.map(silenceLine)}</Card>;
}
