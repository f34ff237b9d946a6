import type { NamedParty, Scene } from '../../../controllers/scene.js';
import { isEnforcer } from '../../../controllers/tools/aks.js';
import { appliersIn } from '../../../controllers/tools/index.js';
import { giveWay, ignoreRules, intruder, type Omission } from '../remedies.js';
import type { CauseWording } from '../wording.js';

const isInjector = (party: NamedParty): boolean => /inject|service-ca|certgen/i.test(party.manager);

function isCaBundle({ fields, parties }: Scene): boolean {
  if (fields.length > 0) return fields.some((path) => path.at(-1) === 'caBundle');
  return parties.some(({ manager }) => /cainjector|service-ca|certgen/.test(manager));
}

const CA_BUNDLE: Omission = {
  unseen: 'each caBundle',
  caution: 'The next apply may clear it once. Calls that rely on it fail until it is injected again.',
};

export const injectedField: CauseWording = {
  why(scene) {
    if (scene.parties.some(isEnforcer)) {
      return "on AKS every webhook's namespaceSelector gets expressions that exempt system namespaces, and the webhook's owner takes them out again";
    }
    return isCaBundle(scene)
      ? 'the CA bundle is injected in the cluster, and while it is overwritten, calls that rely on it can fail'
      : 'a controller injects the value in the cluster, and the other side overwrites it';
  },
  fixes(scene) {
    const enforcer = scene.parties.find(isEnforcer);
    if (enforcer) {
      const ignoring = appliersIn(scene).flatMap(([party, tool]) => ignoreRules(scene, party, tool));
      // Opting out has the worst side effect, so it stays last.
      return giveWay(scene, enforcer).toSpliced(1, 0, ...ignoring);
    }
    return giveWay(scene, intruder(scene, isInjector), isCaBundle(scene) ? CA_BUNDLE : {});
  },
};
