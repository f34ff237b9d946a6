import { describe, expect, test } from 'vitest';
import { Report } from '../../src/model/report.js';
import { detect, verdictOf } from '../support/detect.js';
import { atLevel, play } from '../support/log.js';
import { FIGHTS } from './fights.js';
import { HEALTHY } from './healthy.js';

const verdicts = (events) => detect(events).incidents.map(verdictOf);

describe('a fight is one incident', () => {
  test.each(FIGHTS)('$title', ({ play: scenario, expected }) => {
    const report = Report.parse(detect(play(scenario)));
    expect(report.incidents.map(verdictOf)).toMatchObject([{ status: 'open', confidence: 'proven', ...expected }]);
  });
});

describe('without bodies it is suspected', () => {
  test.each(FIGHTS.filter((fight) => fight.withoutBodies))('$title', ({ play: scenario, expected, withoutBodies }) => {
    const { kind, managers } = expected;
    expect(verdicts(atLevel('Metadata', play(scenario)))).toMatchObject([
      {
        kind: withoutBodies === true ? kind : withoutBodies,
        confidence: 'suspected',
        fields: [],
        ...(managers && { managers }),
      },
    ]);
  });
});

describe('requests alone show the field', () => {
  const shownByRequests = FIGHTS.filter(({ expected }) =>
    ['ping-pong', 'flapping', 'runaway-growth'].includes(expected.kind),
  );
  test.each(shownByRequests)('$title', ({ play: scenario, expected }) => {
    expect(verdicts(atLevel('Request', play(scenario)))).toMatchObject([expected]);
  });
});

describe('healthy traffic is no incident', () => {
  test.each(HEALTHY)('$title', ({ play: scenario, needsBodies }) => {
    const events = play(scenario);
    expect(verdicts(events)).toEqual([]);
    if (!needsBodies) expect(verdicts(atLevel('Metadata', events))).toEqual([]);
  });
});
