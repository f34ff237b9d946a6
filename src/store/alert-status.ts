import type { Incident } from '../model/incident.js';
import type { Database } from './database.js';
import { loadMuting, type Muted, mutingOf } from './muting.js';
import { type Delivery, Outbox } from './outbox.js';

/** Who has been told about an incident, and what keeps it quiet. */
export interface AlertStatus extends Muted {
  deliveries: Delivery[];
}

export function alertStatus(db: Database, incident: Incident): AlertStatus {
  return { ...mutingOf(loadMuting(db), incident), deliveries: new Outbox(db).deliveriesFor(incident.id) };
}
