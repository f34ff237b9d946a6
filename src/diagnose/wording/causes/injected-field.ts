import type { NamedParty, Scene } from '../../../controllers/fixes/scene.js';
import { appliersIn, authorityOnCause } from '../../../controllers/fixes/scene.js';
import { hasTrait } from '../../../controllers/recognise.js';
import { giveWay, ignoreRules, intruder, type Omission } from '../remedies.js';
import type { CauseWording } from '../wording.js';

const isInjector = (party: NamedParty): boolean => hasTrait(party.manager, 'injects');

function isCaBundle({ fields, parties }: Scene): boolean {
  if (fields.length > 0) return fields.some((path) => path.at(-1) === 'caBundle');
  return parties.some(({ manager }) => hasTrait(manager, 'injects-ca'));
}

const CA_BUNDLE: Omission = {
  unseen: 'each caBundle',
  caution: 'The next apply may clear it once. Calls that rely on it fail until it is injected again.',
};

export const injectedField: CauseWording = {
  why: (scene) =>
    isCaBundle(scene)
      ? 'the CA bundle is injected in the cluster, and while it is overwritten, calls that rely on it can fail'
      : 'a controller injects the value in the cluster, and the other side overwrites it',
  fixes(scene) {
    // A platform that enforces the field has its own ways to settle.
    const enforcer = authorityOnCause(scene);
    if (enforcer) {
      const ignoring = appliersIn(scene).flatMap(([party, tool]) => ignoreRules(scene, party, tool));
      // Opting out has the worst side effect, so it stays last.
      return giveWay(scene, enforcer).toSpliced(1, 0, ...ignoring);
    }
    return giveWay(scene, intruder(scene, isInjector), isCaBundle(scene) ? CA_BUNDLE : {});
  },
};
