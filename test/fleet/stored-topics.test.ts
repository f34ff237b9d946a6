import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { verdictOf } from '../support/detect.js';
import { Simulation } from './simulation.js';

// Never regenerate this file: it is what users' brokers hold. It has the topics of a fleet in format 1, whose
// detectors stopped in the middle of three fights.
const { topics, expected } = JSON.parse(
  gunzipSync(readFileSync('test/fixtures/store/fleet-topics-1.json.gz')).toString(),
);

test('a fleet carries on from topics in format 1', () => {
  const fleet = new Simulation(2);
  for (const [name, messages] of Object.entries(topics))
    fleet[name].publish(
      messages.map(({ value, ...rest }) => ({ ...rest, value: value && Buffer.from(value, 'base64') })),
    );
  fleet.detectors = [0, 1].map((id) => fleet.restore(id));
  expect(fleet.detectors.every(({ offset }) => offset > 0)).toBe(true);
  const incidents = fleet.settle();
  expect(incidents.map((incident) => ({ id: incident.id, writes: incident.writes, ...verdictOf(incident) }))).toEqual(
    expected,
  );
});
