import { formatCount, plural } from '../../base/numbers.js';
import type { CheckResult } from '../result.js';

/** `2 findings in 31 objects (30 found live, 1 finding ignored).` */
export function headline({ incidents, checked: { objects, live, ignored } }: CheckResult): string {
  const count = incidents.length > 0 ? plural(incidents.length, 'finding') : 'No findings';
  const details = [
    live !== null && `${formatCount(live)} found live`,
    ignored > 0 && `${plural(ignored, 'finding')} ignored`,
  ].filter(Boolean);
  return `${count} in ${plural(objects, 'object')}${details.length > 0 ? ` (${details.join(', ')})` : ''}.`;
}
