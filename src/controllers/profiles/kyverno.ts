import { serviceAccountOf } from '../../kubernetes/actor.js';
import { command, yaml } from '../fixes/code/snippet.js';
import { upgradeFor } from '../fixes/upgrade.js';
import type { ControllerProfile } from '../profile.js';

const KYVERNO = /^kyverno\b/i;

const shufflesOperations = upgradeFor({
  program: KYVERNO,
  versions: ['1.12.0', '1.12.1'],
  fits: ({ cause, kind, object, confidence }) =>
    object.resource.endsWith('webhookconfigurations') &&
    (cause === 'order-only' || (kind === 'hot-loop' && confidence === 'suspected')),
  affected: 'Kyverno 1.12.0 and 1.12.1',
  symptom: "shuffle their webhooks' operations on every pass",
  fixedIn: 'Kyverno 1.12.2 (chart 3.2.3)',
  basis: 'Tried on Kyverno 1.12.1, upgraded to 1.13.4.',
  showVersion: (party) =>
    command('kubectl get deployments', [], { '-n': serviceAccountOf(party)?.namespace, '-o': 'wide' }),
});

export const kyverno: ControllerProfile = {
  id: 'kyverno',
  managers: KYVERNO,
  traits: { live: /^kyverno|^background-controller$/ },
  knownBugs: [shufflesOperations],
  annotateWebhooks: (webhookAnnotations) => ({
    text: "Add to Kyverno's chart values (the default from Kyverno 1.12.0):",
    code: yaml({ config: { webhookAnnotations } }),
  }),
  clusterScoped: { 'kyverno.io': ['ClusterPolicy', 'ClusterCleanupPolicy'] },
};
