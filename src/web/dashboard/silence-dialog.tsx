import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { plural } from '../../base/numbers.js';
import { DAY, HOUR, SECOND } from '../../base/time.js';
import { resourceName } from '../../kubernetes/identity.js';
import type { Matcher } from '../../model/alerts/matcher.js';
import type { Detail } from '../../report/html/views.js';
import { Notice } from '../parts/badges.js';
import { Icon } from '../parts/icon.js';
import { useChange } from './client.js';

const DURATIONS = { '2 hours': 2 * HOUR, '8 hours': 8 * HOUR, '1 day': DAY, '1 week': 7 * DAY, '30 days': 30 * DAY };

function scopesOf({ incident: { object, groupId }, groupSize }: Detail): [label: string, matcher: Matcher][] {
  const { cluster, namespace, name } = object;
  const scopes: [string, Matcher][] = [
    ['This object', { cluster, namespace, resource: resourceName(object), name }],
    [`Everything with this cause and these actors (now ${plural(groupSize, 'incident')})`, { groupId }],
  ];
  return namespace
    ? [...scopes, [`Everything in namespace ${namespace} of ${cluster}`, { cluster, namespace }]]
    : scopes;
}

export function SilenceButton({ detail }: { detail: Detail }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [change, failure] = useChange();
  const scopes = scopesOf(detail);
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const silence = {
      matcher: scopes[Number(form.get('scope'))]?.[1],
      durationSeconds: Number(form.get('duration')) / SECOND,
      comment: form.get('comment') || undefined,
    };
    if (await change('POST', 'silences', silence)) dialog.current?.close();
  };
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        <Icon name="silence" />
        Silence…
      </button>
      <dialog ref={dialog} aria-label="Silence alerts">
        <form class="card form" onSubmit={submit}>
          <header class="spread">
            <h2>Silence alerts</h2>
          </header>
          <p class="muted">Incidents are still detected and shown here.</p>
          <fieldset>
            <legend>What</legend>
            {scopes.map(([label], index) => (
              <label key={index}>
                <input type="radio" name="scope" value={index} defaultChecked={index === 0} />
                {label}
              </label>
            ))}
          </fieldset>
          <label>
            How long
            <select name="duration">
              {Object.entries(DURATIONS).map(([label, duration]) => (
                <option key={label} value={duration}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <label>
            Why (optional)
            <input name="comment" maxLength={1000} />
          </label>
          {failure && <Notice tone="critical">{failure}</Notice>}
          <footer class="line wrap">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="submit" class="primary">
              Silence
            </button>
          </footer>
        </form>
      </dialog>
    </>
  );
}
