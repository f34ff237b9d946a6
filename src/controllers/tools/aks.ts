import type { Fix } from '../../model/incident.js';
import { annotations, yaml } from '../code/snippet.js';
import { allFields, namesOf } from '../phrases.js';
import { type NamedParty, othersThan, type Scene } from '../scene.js';
import type { Writer } from './tool.js';

const ENFORCED_EXPRESSIONS = [
  { key: 'control-plane', operator: 'NotIn', values: ['true'] },
  { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] },
];
const OPT_OUT = { 'admissions.enforcer/disabled': 'true' };

export function isEnforcer({ manager }: NamedParty): boolean {
  return manager === 'admissionsenforcer';
}

export function isAks(party: NamedParty): boolean {
  return isEnforcer(party) || party.username === 'aksService';
}

function settleWithEnforcer(writers: NamedParty[]): Fix[] {
  const names = namesOf(writers);
  const include = {
    text: `Add to the namespaceSelector that ${names} sets on each webhook, after its own expressions:`,
    code: yaml({ matchExpressions: ENFORCED_EXPRESSIONS }),
    caution: 'Older AKS versions add "control-plane DoesNotExist" instead. Copy what the live object shows.',
  };
  const isKyverno = writers.some(({ manager }) => /^kyverno\b/i.test(manager));
  const optOut = {
    text: isKyverno
      ? "Add to Kyverno's chart values (the default from Kyverno 1.12.0):"
      : `Have ${names} put this on the webhook configuration:`,
    code: isKyverno ? yaml({ config: { webhookAnnotations: OPT_OUT } }) : annotations(OPT_OUT),
    caution: "The webhook can then act on kube-system, and its outage can block AKS's own components.",
  };
  return [
    { title: "Include AKS's expressions in the selector", steps: [include] },
    { title: 'Opt out of the enforcer', steps: [optOut] },
  ];
}

function leaveToAks(scene: Scene, writers: NamedParty[]): Fix {
  const steps = [
    { text: `Stop ${namesOf(writers)} from changing ${allFields(scene.fields)}: AKS restores the objects it manages.` },
    { text: "Make the change through the add-on's own settings; for CoreDNS, in the coredns-custom ConfigMap." },
  ];
  return { title: 'Leave the object to AKS', steps };
}

export const aks: Writer = {
  role: 'platform',
  giveWay(scene, party) {
    const writers = othersThan(scene, party);
    return isEnforcer(party) ? settleWithEnforcer(writers) : [leaveToAks(scene, writers)];
  },
};
