import type { JSX } from 'preact';
import { formatBytes, formatCount, formatMoney, formatShare } from '../../base/numbers.js';
import type { Incident, Load } from '../../model/incident.js';
import type { Detail } from '../../report/html/views.js';
import { actorName } from '../format.js';
import { Card, Facts } from '../parts/card.js';

export function Effects({ incident: { effects } }: { incident: Incident }): JSX.Element | null {
  if (effects.length === 0) return null;
  return (
    <Card title="Effects">
      <ul class="bullets stack">
        {effects.map(({ text }) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Card>
  );
}

export function Cost({ detail: { incident, groupBill } }: { detail: Detail }): JSX.Element | null {
  const loads: [string, Load][] = [
    ['Own', incident.cost.own],
    ['Effects', incident.cost.effects],
    [incident.status === 'open' ? 'A day at this rate' : 'A day, while it lasted', incident.cost.perDay],
  ];
  if (loads.every(([, load]) => load.storedWrites === 0 && load.logBytes === 0)) return null;
  const price = groupBill?.pricePerMonth;
  return (
    <Card title="Cost">
      <table>
        <thead>
          <tr>
            <td />
            <th class="number">Stored writes</th>
            <th class="number">Audit log</th>
          </tr>
        </thead>
        <tbody>
          {loads.map(([label, { storedWrites, logBytes }]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td class="number">{formatCount(storedWrites)}</td>
              <td class="number">{formatBytes(logBytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {groupBill && (
        <p class="muted">
          Its group is {formatShare(groupBill.logShare)} of the log and {formatShare(groupBill.storedWriteShare)} of all
          stored writes.
          {!!price && ` At your price per GB, what is still open costs ${formatMoney(price)} a month.`}
        </p>
      )}
    </Card>
  );
}

export function Actors({ incident: { actors } }: { incident: Incident }): JSX.Element | null {
  if (actors.length === 0) return null;
  return (
    <Card title="Actors">
      {actors.map(({ name, manager, username, userAgent, pod }, index) => (
        <div key={index} class={index > 0 ? 'actor stack ruled' : 'actor stack'}>
          <h3>{actorName({ name })}</h3>
          <Facts
            facts={[
              ['Manager', manager],
              ['User', username],
              ['Pod', pod],
              ['Agent', userAgent],
            ]}
          />
        </div>
      ))}
    </Card>
  );
}
