import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { DetectionSettings } from '../../src/detect/settings.js';
import { createEngine } from '../../src/diagnose/engine.js';
import { verdictOf } from '../support/detect.js';

// Never regenerate this file: it is what users have stored. Each case is a fight with the checkpoint that format 1
// gave halfway through it, and the writes that were still to come, as `tail` buffers them.
const cases = JSON.parse(gunzipSync(readFileSync('test/fixtures/store/engine-state-1.json.gz')).toString());

test.each(cases)('state in format 1 carries on: $title', ({ checkpoint, writes, expected }) => {
  const engine = createEngine(DetectionSettings.parse({}), checkpoint);
  for (const write of writes) engine.push(write);
  engine.flush();
  const { incidents } = engine.takeUpdates();
  expect(incidents.map((incident) => ({ id: incident.id, writes: incident.writes, ...verdictOf(incident) }))).toEqual(
    expected,
  );
});
