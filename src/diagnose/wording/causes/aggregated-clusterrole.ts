import { repair } from '../../../controllers/fixes/operator.js';
import type { NamedParty } from '../../../controllers/fixes/scene.js';
import { applierOf } from '../../../controllers/fixes/scene.js';
import { stopReplacing } from '../../../controllers/fixes/tool.js';
import { builtInController } from '../../../kubernetes/actor.js';
import { giveWay, ignoreRules, intruder } from '../remedies.js';
import type { CauseWording } from '../wording.js';

function isAggregator(party: NamedParty): boolean {
  return (builtInController(party) ?? party.manager).startsWith('clusterrole-aggregation');
}

export const aggregatedClusterRole: CauseWording = {
  why: () =>
    'the control plane fills in the rules of an aggregated ClusterRole, so each write that overrides them takes those permissions away for a moment',
  fixes(situation) {
    const scene = { ...situation, fields: [['rules']] };
    const party = intruder(scene, isAggregator);
    const tool = applierOf(party);
    if (!tool) {
      const advice = 'when a ClusterRole has an aggregationRule, keep its live rules, or leave them out of the patch.';
      return party.tool.role === 'operator' ? [repair(party, advice)] : giveWay(scene, party);
    }
    const step = {
      text: `Delete the rules key of the ClusterRole from ${tool.source(party)}. Neither [] nor null will do.`,
      caution: party.mode === 'server-side-apply' ? undefined : 'A client-side apply empties the rules one last time.',
    };
    return [
      { title: 'Leave rules out of the manifest', steps: [...stopReplacing(party, tool), step] },
      ...ignoreRules(scene, party, tool),
    ];
  },
};
