import type { Stats } from '../model/report.js';

/** Then a report without incidents must not read as a clean bill of health. */
export function examinedNothing(stats: Pick<Stats, 'storedWrites' | 'bodies'> | undefined): boolean {
  return stats?.storedWrites === 0 && stats.bodies.examined === 0;
}
