import { Engine } from '../detect/engine.js';
import type { DetectionSettings } from '../detect/settings.js';
import { toIncident } from './incident.js';

/** An engine whose incidents come with their cause, wording and fixes. */
export function createEngine(settings: DetectionSettings, saved?: Iterable<[string, string]>): Engine {
  return new Engine(settings, toIncident, saved);
}
