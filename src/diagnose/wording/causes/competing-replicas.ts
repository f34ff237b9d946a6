import { command } from '../../../controllers/fixes/code/snippet.js';
import { firstParty } from '../../../controllers/fixes/scene.js';
import { serviceAccountOf } from '../../../kubernetes/actor.js';
import type { Fix } from '../../../model/incident.js';
import type { CauseWording } from '../wording.js';

export const competingReplicas: CauseWording = {
  why: () =>
    'pods of one controller are active at the same time, so leader election is off or they do not share a lock',
  fixes(scene): Fix[] {
    const pods = scene.parties.flatMap(({ pod }) => pod ?? []);
    const namespace = serviceAccountOf(firstParty(scene))?.namespace;
    const columns = 'custom-columns=POD:.metadata.name,OWNER:.metadata.ownerReferences[0].name';
    const find = {
      text: 'See what runs the pods. If they belong to two installations, remove one.',
      code: command('kubectl get pods', pods, { '-n': namespace, '-o': columns }),
    };
    const elect = { text: 'Turn on leader election (often --leader-elect), with the same Lease for every pod.' };
    const single = {
      text: "Set the controller's replicas to 1 in its chart or manifest.",
      caution: 'There is then no standby, also for any webhook that it serves.',
    };
    return [
      { title: 'Let one pod lead', steps: [find, elect] },
      { title: 'Stopgap: run one pod', steps: [single] },
    ];
  },
};
