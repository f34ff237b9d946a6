import { command, kubectl } from '../../controllers/fixes/code/snippet.js';
import { repair } from '../../controllers/fixes/operator.js';
import { applierOf, firstParty, partiesIn, type Scene } from '../../controllers/fixes/scene.js';
import { resourceName } from '../../kubernetes/identity.js';
import type { FixStep } from '../../model/incident.js';
import type { Rejection } from '../../model/write.js';
import type { CauseWording } from '../wording.js';

interface Refusal {
  fits(rejection: Rejection): boolean;
  why(rejection: Rejection): string;
  title: string;
  steps(scene: Scene, rejection: Rejection): FixStep[];
}

function sourceOf(scene: Scene): string {
  const party = firstParty(scene);
  return applierOf(party)?.source(party) ?? `the resource or settings that ${party.name} works from`;
}

const REFUSALS: Refusal[] = [
  {
    fits: ({ hint }) => hint === 'rbac',
    why: () => 'its account lacks the permission',
    title: 'Grant the permission, or stop the attempt',
    steps: (scene) => [
      {
        text: 'See what it may do:',
        code: command('kubectl auth can-i --list', [], {
          '--as': firstParty(scene).username,
          '-n': scene.object.namespace,
        }),
      },
      {
        text: `If it should write ${resourceName(scene.object)}, add that to its role. If not, turn that feature off.`,
      },
    ],
  },
  {
    fits: ({ hint }) => hint === 'quota',
    why: () => "the namespace's ResourceQuota does not allow it",
    title: 'Make it fit the quota',
    steps: ({ object }) => [
      { text: 'See what is used up:', code: command('kubectl describe resourcequota', [], { '-n': object.namespace }) },
      { text: 'Raise the quota, ask for less, or set the requests and limits that the quota demands.' },
    ],
  },
  {
    fits: ({ hint }) => hint === 'namespace-terminating',
    why: () => 'the namespace is being deleted',
    title: 'Let the namespace go',
    steps: (scene) => [
      {
        text: 'See what holds it up:',
        code: kubectl('describe', { group: '', resource: 'namespaces', namespace: '', name: scene.object.namespace }),
      },
      { text: `Remove the namespace's objects from ${sourceOf(scene)}.` },
    ],
  },
  {
    fits: ({ hint }) => hint === 'webhook-unreachable',
    why: ({ deniedBy }) => `the API server cannot call the admission webhook ${deniedBy ?? 'that covers it'}`,
    title: 'Bring the webhook back',
    steps: () => [
      {
        text: 'Find its Service, and check the pods and certificate behind it:',
        code: command('kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations', [], {
          '-o': 'custom-columns=NAME:.metadata.name,WEBHOOKS:.webhooks[*].name,SERVICE:.webhooks[0].clientConfig.service',
        }),
      },
      { text: 'If its software was uninstalled, delete the configuration that it left behind.' },
    ],
  },
  {
    fits: ({ deniedBy }) => deniedBy !== undefined,
    why: ({ deniedBy }) => `the admission webhook or policy ${deniedBy} denies it`,
    title: 'Satisfy the policy',
    steps: (scene, { deniedBy }) => [
      {
        text: `Read the denial in the writer's log. Then correct ${sourceOf(scene)}, or exempt the object from ${deniedBy}.`,
      },
    ],
  },
  {
    fits: ({ hint }) => hint === 'immutable',
    why: ({ field }) => `it tries to change ${field ?? 'a field'}, which is immutable`,
    title: 'Stop changing the immutable field',
    steps: (scene, { field }) => [
      {
        text: `In ${sourceOf(scene)}, put ${field ?? 'the field'} back to its live value.`,
        caution: 'The new value takes deleting and recreating the object, with the downtime or data loss that brings.',
      },
    ],
  },
  {
    fits: ({ code }) => code === 400 || code === 422,
    why: ({ field }) => `what it sends is invalid${field ? ` at ${field}` : ''}`,
    title: 'Correct the value',
    steps: (scene, { field }) => [
      { text: `Read the error in the writer's log, and correct ${field ?? 'the value'} in ${sourceOf(scene)}.` },
    ],
  },
  {
    fits: ({ code }) => code === 404,
    why: () => 'the object, its namespace or its API does not exist',
    title: 'Restore what is missing, or stop referring to it',
    steps: (scene) => [{ text: `Create what is missing, or remove the reference to it from ${sourceOf(scene)}.` }],
  },
  {
    fits: ({ code }) => code === 429 || code >= 500,
    why: ({ code }) => (code === 429 ? 'the API server is throttling it' : 'the API server fails to process it'),
    title: 'Check the API server',
    steps: () => [
      {
        text: "Check its health, then read the error in the writer's log:",
        code: command("kubectl get --raw '/readyz?verbose'"),
      },
    ],
  },
];

const refusalOf = ({ rejection }: Scene): Refusal | undefined =>
  rejection && REFUSALS.find((refusal) => refusal.fits(rejection));

export const rejected: CauseWording = {
  fits: ({ details }) => details.rejection !== undefined,
  why: (scene) => (scene.rejection && refusalOf(scene)?.why(scene.rejection)) ?? 'it sends the same again, to no avail',
  fixes(scene) {
    const refusal = refusalOf(scene);
    if (!refusal || !scene.rejection) return [];
    return [
      { title: refusal.title, steps: refusal.steps(scene, scene.rejection) },
      ...partiesIn(scene, 'operator').map((party) => repair(party, 'back off exponentially after an error.')),
    ];
  },
};
