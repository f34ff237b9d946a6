import { expect, test } from 'vitest';
import { sum } from '../../src/base/numbers.js';
import { overviewOf } from '../../src/report/html/views.js';
import { renderMarkdown } from '../../src/report/markdown/report.js';
import { detect } from '../support/detect.js';
import { atLevel, controller, object, play } from '../support/log.js';
import { configMap } from '../support/objects.js';

const fight = (log, name: string, seconds: number, rounds: number, target = configMap(name)) =>
  log.every(seconds, rounds, () => {
    for (const mode of ['left', 'right']) {
      log.patch(controller(mode), target, { data: { mode } });
      log.wait(0.5);
    }
  });

test.each([
  [600, 10],
  [10, 120],
])('after rounds every %i s, the present rate is that of the last ones, every %i s', (first, last) => {
  const { incidents } = detect(play((log) => [first, last].map((seconds) => fight(log, 'shop/x', seconds, 30))));
  expect(incidents).toHaveLength(1);
  expect(incidents[0].cost.perDay.storedWrites / ((2 * 86_400) / last)).toBeCloseTo(1, 0.6);
});

test('the bill adds up, and prices only what is still open', () => {
  const events = play((log) => {
    log.every(10, 20, (i) => log.patch(controller('solo'), configMap('shop/ended'), { data: { mode: `ab`[i % 2] } }));
    fight(log, 'shop/open', 30, 30);
  });
  const { bill, stats, incidents } = detect(events, {}, { pricePerGB: 1 });
  expect(incidents.map(({ status }) => status)).toEqual(['open', 'resolved']);
  expect(bill.groups.map(({ pricePerMonth }) => pricePerMonth > 0)).toEqual([true, false]);
  expect(bill.total).toMatchObject({ logBytes: stats.logBytes, storedWrites: stats.storedWrites, logShare: 1 });
  for (const key of Object.keys(bill.total))
    expect(sum([...bill.groups, bill.unexplained], (line) => line[key])).toBeCloseTo(bill.total[key]);
});

test('the chart shows every write of a fight, and never more than there were', () => {
  const report = detect(play((log) => fight(log, 'shop/x', 47, 47)));
  const { inIncidents, all } = overviewOf(report, {}).rate;
  expect(sum(inIncidents, Number)).toBeCloseTo(sum(report.incidents[0].timeline.writes.flat(), Number), 0);
  expect(inIncidents.filter((writes, index) => writes > all[index])).toEqual([]);
});

test('the suggested audit policy names what is suspected, however many busier resources there are', () => {
  const events = play((log) => {
    for (let i = 0; i < 15 * 40; i++)
      log.create(controller('maker'), object('busy.example/v1', `Kind${i % 15}x`, `ns-${i}/a`));
    fight(log, 'shop/x', 30, 15, object('quiet.example/v1', 'Gadget', 'shop/x'));
  });
  expect(detect(atLevel('Metadata', events)).blindSpots.auditPolicyRule).toContain('gadgets');
});

test('creates whose names the log does not show are said to hide storms', () => {
  const events = play((log) => log.every(1, 60, (i) => log.create(controller('maker'), configMap(`shop/map-${i}`))));
  for (const { objectRef } of events) delete objectRef.name;
  expect(renderMarkdown(detect(atLevel('Metadata', events)))).toContain('create storms');
});
