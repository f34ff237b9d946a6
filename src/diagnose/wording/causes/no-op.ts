import type { Fix } from '../../../incident/incident.js';
import type { NamedParty } from '../../scene.js';
import { appliersIn, partiesIn } from '../../tools/index.js';
import { repair } from '../../tools/operator.js';
import type { Applier } from '../../tools/tool.js';
import type { CauseWording } from '../wording.js';

const ADVICE =
  'compare only the fields it sets, since the API server adds defaults to the rest, and skip the write when they match.';

export function clearDiff(party: NamedParty, tool: Applier): Fix {
  const diff = tool.diff?.(party);
  const steps = [
    {
      text: `Look for a difference that never clears, such as a default or an unknown field${diff ? ':' : '.'}`,
      code: diff,
    },
    { text: `Correct it in ${tool.source(party)}. If there is none, apply less often.` },
  ];
  return { title: 'Make the manifest match what is stored', steps };
}

export const noOp: CauseWording = {
  why: () => 'the writes change nothing, yet each one passes through admission and into the audit log',
  fixes: (scene) => [
    ...appliersIn(scene).map(([party, tool]) => clearDiff(party, tool)),
    ...partiesIn(scene, 'operator').map((party) => repair(party, ADVICE)),
  ],
};
