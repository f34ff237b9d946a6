// Incidents and reports for the tests of what stores, shows or sends them.
import { createHash } from 'node:crypto';
import { groupIncidents, worstFirst } from '../../src/model/group.js';
import type { Incident } from '../../src/model/incident.js';
import type { Report } from '../../src/model/report.js';
import { START } from './log.js';

type Overrides = Partial<Omit<Incident, 'object'>> & {
  object?: Partial<Incident['object']>;
  /** Seconds after START. */
  start?: number;
  rounds?: number;
};

const WRITE_BYTES = 6000;
const shortHash = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
const iso = (seconds) => new Date(START + Math.round(seconds * 1000)).toISOString();

/**
 * Argo CD and an autoscaler fighting over `.spec.replicas` of shop/web. The ID, times, counts, timeline and evidence
 * follow from `object`, `actors`, `start`, `rounds` and `periodSeconds`; any field can be overridden.
 */
export function incident({ object: where, start = 0, rounds = 29, ...overrides }: Overrides = {}): Incident {
  const object = { cluster: 'prod', group: 'apps', resource: 'deployments', namespace: 'shop', name: 'web', ...where };
  const actors = overrides.actors ?? [
    {
      manager: 'argocd-controller',
      username: 'system:serviceaccount:argocd:argocd-application-controller',
      name: 'Argo CD application web',
      owner: { tool: 'argocd', name: 'web' },
    },
    {
      manager: 'kube-controller-manager',
      username: 'system:serviceaccount:kube-system:horizontal-pod-autoscaler',
      name: 'the HorizontalPodAutoscaler',
    },
  ];
  const period = overrides.periodSeconds ?? 30;
  const times = Array.from({ length: rounds * actors.length }, (_, i) => (i * period) / actors.length);
  const span = times.at(-1) ?? 0;
  const bucketSeconds = Math.max(1, Math.ceil((span + 1) / 60));
  const timeline = actors.map(() => Array(Math.floor(span / bucketSeconds) + 1).fill(0));
  for (const [i, time] of times.entries()) timeline[i % actors.length][Math.floor(time / bucketSeconds)]++;
  const evidence = times.map((time, i) => ({
    auditID: `${shortHash([object, start + time]).slice(0, 8)}-7c1e-4b0a-9d55-${shortHash(start + time)}`,
    time: iso(start + time),
    actor: i % actors.length,
    verb: i % 2 ? 'update' : 'patch',
    outcome: 'changed' as const,
    value: 'AB'[i % 2],
  }));
  const storedPerDay = Math.round((86_400 / period) * actors.length * 5);
  return {
    id: shortHash([object, start]),
    groupId: shortHash([overrides.kind, overrides.cause, actors.map(({ manager }) => manager)]),
    kind: 'ping-pong',
    cause: 'autoscaled-replicas',
    severity: 'warning',
    confidence: 'proven',
    status: 'open',
    writes: times.length,
    object,
    fields: [
      {
        path: '.spec.replicas',
        values: [
          { label: 'A', text: '2', setBy: [0] },
          { label: 'B', text: '4', setBy: [actors.length - 1] },
        ],
      },
    ],
    actors: actors.map((actor) => ({ writes: rounds, ...actor })),
    summary:
      'Argo CD application web keeps setting .spec.replicas back to the number in Git, and the HorizontalPodAutoscaler keeps scaling it again.',
    notes: [],
    fixes: [
      {
        title: 'Leave the replica count to the autoscaler',
        steps: [
          {
            text: 'Add this to the Application web.',
            code: {
              language: 'yaml',
              text: 'spec:\n  ignoreDifferences:\n    - group: apps\n      kind: Deployment\n      name: web\n      jsonPointers:\n        - /spec/replicas\n  syncPolicy:\n    syncOptions:\n      - RespectIgnoreDifferences=true',
            },
            caution: 'A change to replicas in Git no longer reaches the cluster.',
          },
          {
            text: 'Check that the count now holds.',
            code: { language: 'shell', text: 'kubectl --namespace shop get deployments.apps web --watch' },
          },
        ],
      },
    ],
    firstSeen: iso(start),
    lastSeen: iso(start + span),
    periodSeconds: period,
    effects: [{ type: 'pods', count: rounds * 2, text: `${rounds * 2} pods created and deleted` }],
    cost: {
      own: { storedWrites: times.length, logBytes: times.length * WRITE_BYTES },
      effects: { storedWrites: times.length * 4, logBytes: times.length * 4 * WRITE_BYTES },
      perDay: { storedWrites: storedPerDay, logBytes: storedPerDay * WRITE_BYTES },
    },
    timeline: { bucketSeconds, writes: timeline },
    evidence: evidence.filter((_, i) => i < 4 || i >= times.length - 16),
    ...overrides,
  };
}

/** One group: Flux empties `count` aggregated ClusterRoles every ten minutes. */
export function aggregatedRoles(count: number, overrides: Overrides = {}): Incident[] {
  return Array.from({ length: count }, (_, i) =>
    incident({
      cause: 'aggregated-clusterrole',
      rounds: 6,
      periodSeconds: 600,
      fields: [
        {
          path: '.rules',
          values: [
            { label: 'A', text: 'null', setBy: [0] },
            { label: 'B', text: '[{apiGroups: [""], resources: ["pods"], verbs: ["get", "list"]}]', setBy: [1] },
          ],
        },
      ],
      actors: [
        {
          manager: 'kustomize-controller',
          username: 'system:serviceaccount:flux-system:kustomize-controller',
          name: 'Flux Kustomization rbac',
          owner: { tool: 'flux', name: 'rbac', namespace: 'flux-system' },
        },
        {
          manager: 'clusterrole-aggregation-controller',
          username: 'system:serviceaccount:kube-system:clusterrole-aggregation-controller',
          name: 'the ClusterRole aggregation controller',
        },
      ],
      summary: 'Flux Kustomization rbac empties the rules of an aggregated ClusterRole, and Kubernetes refills them.',
      fixes: [{ title: 'Upgrade Flux', steps: [{ text: 'Upgrade Flux to 2.2.3 or later.' }] }],
      effects: [],
      ...overrides,
      object: {
        group: 'rbac.authorization.k8s.io',
        resource: 'clusterroles',
        namespace: '',
        name: `team-${i + 1}-view`,
        ...overrides.object,
      },
    }),
  );
}

/** An incident with `text` in every string that a log can influence. */
export function hostileIncident(text: string): Incident {
  return incident({
    object: { cluster: text, group: text, resource: text, namespace: text, name: text },
    cause: text,
    actors: [0, 1].map((i) => ({
      manager: `${text}${i}`,
      username: text,
      name: `${text}${i}`,
      userAgent: text,
      pod: text,
      owner: { tool: 'argocd', name: text, namespace: text },
    })),
    fields: [{ path: text, values: [0, 1].map((i) => ({ label: 'AB'[i], text, setBy: [i] })) }],
    summary: text,
    notes: [text],
    fixes: [{ title: text, steps: [{ text, caution: text, code: { language: 'shell', text } }] }],
    effects: [{ type: 'conflicts', count: 3, text }],
    evidence: [{ auditID: text, time: iso(0), actor: 0, verb: 'patch', outcome: 'changed', value: 'A' }],
  });
}

/** What `analyze` would report for an hour of log in which these incidents make up a quarter of the load. */
export function report(incidents: Incident[] = [incident()], overrides: Partial<Report> = {}): Report {
  const sum = (some: Incident[], load) => ({
    storedWrites: some.reduce((total, one) => total + load(one).storedWrites, 0),
    logBytes: some.reduce((total, one) => total + load(one).logBytes, 0),
  });
  const spent = ({ cost }) => ({
    storedWrites: cost.own.storedWrites + cost.effects.storedWrites,
    logBytes: cost.own.logBytes + cost.effects.logBytes,
  });
  const explained = sum(incidents, spent);
  const storedWrites = explained.storedWrites * 4 || 900;
  const logBytes = explained.logBytes * 4 || 5_400_000;
  const billLine = (load) => ({
    ...load,
    logShare: load.logBytes / logBytes,
    storedWriteShare: load.storedWrites / storedWrites,
  });
  const sorted = incidents.toSorted(worstFirst);
  return {
    version: 1,
    stats: {
      events: storedWrites * 5,
      writes: storedWrites + 100,
      skipped: {},
      logBytes,
      from: iso(0),
      to: iso(3600),
      clusters: incidents.length ? [...new Set(incidents.map(({ object }) => object.cluster))] : ['prod'],
      duplicates: 0,
      storedWrites,
      ignored: {},
      evicted: 0,
      bodies: { examined: storedWrites, missing: 0, missingByResource: {} },
      writers: [{ manager: 'kubelet', username: 'system:node:worker-1', writes: 360, logBytes: 720_000 }],
      writeRate: { start: iso(0), bucketSeconds: 60, writes: Array(60).fill(Math.floor(storedWrites / 60)) },
    },
    incidents: sorted,
    bill: {
      groups: groupIncidents(sorted).map((group) => ({
        groupId: group[0].groupId,
        perDay: sum(group, ({ cost }) => cost.perDay),
        ...billLine(sum(group, spent)),
      })),
      unexplained: billLine({
        storedWrites: storedWrites - explained.storedWrites,
        logBytes: logBytes - explained.logBytes,
      }),
    },
    ...overrides,
  };
}
