import type { JsonObject } from '../../kubernetes/json.js';

/** One audit event, freed from its envelope. It may hold secrets, so it never leaves memory. */
export interface AuditRecord {
  /** In the API server's own shape (`audit.k8s.io`), but untrusted: any field may be missing or of another type. */
  event: JsonObject;
  /** The size of the event as the API server logged it. */
  bytes: number;
  /** The cluster that the envelope names. */
  cluster?: string;
  /** The envelope's time in milliseconds, for an event whose own timestamps were cut off. */
  envelopeTime?: number;
}
