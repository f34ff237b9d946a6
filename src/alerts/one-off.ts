import type { Incident } from '../model/incident.js';
import { openMemoryDatabase } from '../store/database.js';
import { applyUpdates } from '../store/incidents.js';
import { Alerting, type ReceiverCounts } from './alerting.js';
import type { AlertLog } from './dispatcher.js';
import type { AlertSettings } from './settings.js';

/**
 * Sends the findings of a finished analysis, however old. The outbox is in memory: sharing the database's with a
 * running `tail` would have both of them send its messages.
 */
export async function sendFindings(
  settings: AlertSettings,
  incidents: Incident[],
  log: AlertLog,
): Promise<ReceiverCounts[]> {
  const db = openMemoryDatabase();
  const alerting = new Alerting(db, settings, { log, includePast: true });
  try {
    alerting.record(applyUpdates(db, { incidents, withdrawn: [] }));
    await Promise.race([alerting.drain(), alerting.start()]);
    return alerting.counts();
  } finally {
    await alerting.stop();
    db.close();
  }
}
