import { expect, test, vi } from 'vitest';
import { runFleetRole } from '../../src/fleet/run.js';
import { PipelineSettings } from '../../src/live/settings.js';

const sources = [{ type: 'file', path: 'audit.log' }];
const alerts = { receivers: [{ type: 'webhook', url: { env: 'ALERT_URL' } }] };

test.each([
  [{ role: 'reader', name: 'eu' }, { sources }, 'needs KUBEFLAP_HASH_KEY'],
  [{ role: 'reader', name: 'eu' }, { sources, alerts }, 'a reader has no use for alert receivers; a collector does'],
  [{ role: 'detector' }, { sources }, 'a detector has no use for sources'],
  [{ role: 'detector' }, { database: 'a.db' }, 'a detector has no use for a database'],
  [{ role: 'collector' }, { detection: { maxObjects: 5000 } }, 'a collector has no use for detection settings'],
])('%j refuses %j', async (fleet, pipeline, message) => {
  vi.stubEnv('KUBEFLAP_HASH_KEY', '');
  const settings = PipelineSettings.parse({ ...pipeline, fleet: { ...fleet, brokers: ['127.0.0.1:1'] } });
  await expect(runFleetRole(settings.fleet, { settings, start: 'end' })).rejects.toThrow(message);
});
