import { randomBytes } from 'node:crypto';
import { UsageError } from '../base/errors.js';
import { isoTime } from '../base/time.js';
import { matchesIncident } from '../model/alerts/matcher.js';
import { type Acknowledgement, isAcknowledged, type Muting, type Silence } from '../model/alerts/muting.js';
import type { Incident } from '../model/incident.js';
import { type Database, documents, inTransaction, prepared } from './database.js';
import { findIncident } from './incidents.js';

/**
 * People acknowledge the message that they got, whichever of its incidents they name. So it covers the open incidents
 * that the same alert has listed so far, and none that joins later. `id` may be the start of an ID.
 */
export function acknowledge(db: Database, id: string, comment?: string, now = Date.now()): Acknowledgement {
  const listedAlong = `SELECT document FROM incidents WHERE status = 'open' AND id != @id AND id IN (
    SELECT other.incident_id FROM alert_members AS named
    JOIN alert_members AS other USING (receiver, alert_key, alert_started_at) WHERE named.incident_id = @id)`;
  const put = ({ id: incidentId, severity }: Incident, along?: string): Acknowledgement => {
    const acknowledgement = { incidentId, severity, createdAt: isoTime(now), comment, along };
    prepared(db, 'REPLACE INTO acknowledgements VALUES (?, ?)').run(incidentId, JSON.stringify(acknowledgement));
    return acknowledgement;
  };
  return inTransaction(db, () => {
    const named = findIncident(db, id);
    for (const other of documents<Incident>(db, listedAlong, { id: named.id })) put(other, named.id);
    return put(named);
  });
}

/** Whether there was an acknowledgement to take back. Those that came along with it go too. */
export function unacknowledge(db: Database, id: string): boolean {
  const sql = "DELETE FROM acknowledgements WHERE @id IN (incident_id, document ->> 'along')";
  return prepared(db, sql).run({ id: findIncident(db, id).id }).changes > 0;
}

/** `expiresAt` is in milliseconds since 1970. */
export function addSilence(
  db: Database,
  wanted: Pick<Silence, 'matcher' | 'comment'> & { expiresAt: number },
  now = Date.now(),
): Silence {
  const { matcher, expiresAt, comment } = wanted;
  const keys = Object.entries(matcher).flatMap(([key, value]) => (value === undefined ? [] : key));
  if (keys.length === 0) throw new UsageError('a silence needs a matcher; cluster=* matches every incident');
  if (keys.includes('source') && keys.length > 1) {
    throw new UsageError('source matches stall alerts and the other keys match incidents, so silence them separately');
  }
  if (!(expiresAt > now)) throw new UsageError('a silence must end in the future');
  const id = randomBytes(4).toString('hex');
  const silence = { id, matcher, createdAt: isoTime(now), expiresAt: isoTime(expiresAt), comment };
  inTransaction(db, () => {
    prepared(db, 'DELETE FROM silences WHERE expires_at <= ?').run(now);
    prepared(db, 'INSERT INTO silences VALUES (?, ?, ?)').run(id, expiresAt, JSON.stringify(silence));
  });
  return silence;
}

/** Whether there was such a silence. */
export function removeSilence(db: Database, id: string): boolean {
  return prepared(db, 'DELETE FROM silences WHERE id = ?').run(id).changes > 0;
}

/** Those that have not expired, the first to expire first. */
export function listSilences(db: Database, now = Date.now()): Silence[] {
  return documents(db, 'SELECT document FROM silences WHERE expires_at > ? ORDER BY expires_at, id', now);
}

export function loadMuting(db: Database, now = Date.now()): Muting {
  const acknowledgements = documents<Acknowledgement>(db, 'SELECT document FROM acknowledgements');
  return {
    acknowledgements: new Map(acknowledgements.map((one) => [one.incidentId, one])),
    silences: listSilences(db, now),
  };
}

export interface Muted {
  acknowledgement?: Acknowledgement;
  silences: Silence[];
}

/** What is in force for one incident. */
export function mutingOf(muting: Muting, incident: Incident): Muted {
  return {
    acknowledgement: isAcknowledged(muting, incident) ? muting.acknowledgements.get(incident.id) : undefined,
    silences: muting.silences.filter(({ matcher }) => matchesIncident(matcher, incident)),
  };
}
