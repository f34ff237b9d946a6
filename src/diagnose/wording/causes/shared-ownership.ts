import { listOf } from '../../../controllers/fixes/phrases.js';
import { appliersIn, isForecast } from '../../../controllers/fixes/scene.js';
import type { FixStep } from '../../../model/incident.js';
import type { CauseWording } from '../wording.js';

export const sharedOwnership: CauseWording = {
  why: () => 'more than one application or release defines the object, and each applies its own version',
  fixes(scene) {
    const appliers = appliersIn(scene);
    const sources = [...new Set(appliers.map(([party, tool]) => tool.source(party)))];
    const among = sources.length > 1 ? `: ${listOf(sources, 'or')}` : '';
    const guards = [...new Set(appliers.flatMap(([, tool]) => tool.spare ?? []))];
    const steps: FixStep[] = [
      { text: `Choose the one place that keeps the object${among}.` },
      ...guards,
      {
        text: `${guards.length > 0 ? 'Once that is live, remove' : 'Remove'} the object from the others, or rename it there.`,
        caution: 'A tool that prunes deletes an object that leaves its manifests, unless told not to first.',
      },
    ];
    if (guards.some(({ code }) => code)) steps.push({ text: 'When all have synced, take the annotation off again.' });
    const unapplied = { text: 'If this manifest has never been applied, just drop or rename the object. Otherwise:' };
    return [{ title: 'Give the object one owner', steps: isForecast(scene) ? [unapplied, ...steps] : steps }];
  },
};
