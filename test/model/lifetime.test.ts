import { expect, test } from 'vitest';
import { endOf } from '../../src/model/lifetime.js';
import { mergeSightings } from '../../src/store/merge.js';
import { isSameEpisode } from '../../src/store/same-episode.js';
import { detect } from '../support/detect.js';
import { incident } from '../support/incidents.js';
import { controller, object, play } from '../support/log.js';

const configMap = (name: string) => object('v1', 'ConfigMap', `shop/${name}`, { data: {} });

function round(log) {
  log.patch(controller('left'), configMap('settings'), { data: { mode: 'a' } });
  log.patch(controller('right'), configMap('settings'), { data: { mode: 'b' } });
}

/** Quick rounds, then one after ten minutes. Another object is written `silence` seconds later. */
function backingOff(silence: number, start = 0) {
  const events = play((log) => {
    log.wait(start);
    log.every(30, 8, () => round(log));
    log.wait(600);
    round(log);
    log.wait(silence);
    log.patch(controller('other'), configMap('other'), { data: { a: 'b' } });
  });
  return detect(events).incidents[0];
}

const secondsLeft = (one) => (endOf(one) - Date.parse(one.lastSeen)) / 1000;

test('an incident says when detection will resolve it: after three of its longest periods', () => {
  const fight = backingOff(1);
  expect(fight.periodSeconds).toBeCloseTo(30, -1);
  expect(secondsLeft(fight)).toBeCloseTo(1800, -1);
  expect(backingOff(secondsLeft(fight) - 2).status).toBe('open');
  expect(backingOff(secondsLeft(fight) + 2).status).toBe('resolved');
});

test('the store joins a later export by the same time, and keeps the later end', () => {
  const [earlier, later] = [backingOff(1), backingOff(1, 2000)];
  expect(isSameEpisode(earlier, later)).toBe(true);
  expect(isSameEpisode(earlier, backingOff(1, 3000))).toBe(false);
  for (const lead of [earlier, later]) {
    const sightings = [earlier, later].map((one) => (one === lead ? one : { ...one, confidence: 'suspected' }));
    expect(mergeSightings(sightings).resolvesAt).toBe(later.resolvesAt);
  }
});

test('an incident that was stored without that time goes by its median period', () => {
  expect(secondsLeft({ ...incident(), periodSeconds: 30 })).toBe(300);
  expect(secondsLeft({ ...incident(), periodSeconds: 600 })).toBe(1800);
});
