// Follows a printed fix to the letter. Commands run as printed; a step in words is carried out from what it says.
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import type { FixStep } from '../src/model/incident.js';
import { waitUntil } from '../test/integration/support/processes.js';
import { type Cluster, PATIENCE, seconds } from './cluster.js';
import type { App } from './controllers/deployer.js';
import { idOf, type Manifest } from './manifests.js';
import type { Fight } from './scenarios/scenario.js';

interface Work {
  cluster: Cluster;
  fight: Fight;
  /** The step's YAML. */
  snippet: Manifest;
  /** The last YAML that was put on the object in Git. */
  annotated?: Manifest;
}

type Action = (work: Work, ...captures: string[]) => Promise<unknown>;

const isSame = (a: Manifest, b: Manifest): boolean => isDeepStrictEqual(idOf(a), idOf(b));
const copiesIn = ({ manifests }: App, { target }: Fight): Manifest[] =>
  manifests.filter((item) => isSame(item, target));
const allApplied = (apps: App[]) =>
  Promise.all(apps.map((app) => waitUntil(`${app.unit} has synced`, app.hasApplied, PATIENCE)));

function appNamed({ apps }: Fight, unit: string): App {
  const app = apps.find((candidate) => candidate.unit === unit);
  if (!app) throw new Error(`The fix names ${unit}, which takes no part`);
  return app;
}

/** The map that holds the field at a printed path, and the field's key. */
function locate(object: Manifest, path: string): [Manifest, string] {
  const segments = [...path.matchAll(/\.([\w-]+)|\["(.+?)"\]|\[(\w+)=(.+?)\]/g)];
  const [, key, quoted] = segments.pop() ?? [];
  const holder = segments.reduce(
    (value, [, member, quotedMember, itemKey = '', item]) =>
      itemKey ? value.find((other: Manifest) => `${other[itemKey]}` === item) : value[member ?? quotedMember ?? ''],
    object,
  );
  return [holder, key ?? quoted ?? ''];
}

/** Adds `addition` to `object`, keeping what its maps and lists hold. */
function add(object: Manifest, addition: Manifest): Manifest {
  for (const [key, value] of Object.entries(addition)) {
    if (Array.isArray(value)) object[key] = [...(object[key] ?? []), ...value];
    else object[key] = typeof value === 'object' ? add(object[key] ?? {}, value) : value;
  }
  return object;
}

async function edit(fight: Fight, apps: App[], change: (copy: Manifest) => unknown): Promise<void> {
  for (const app of apps) {
    for (const copy of copiesIn(app, fight)) await change(copy);
    await app.push();
  }
}

const removeField: Action = ({ fight }, path, unit) =>
  edit(fight, [appNamed(fight, unit)], (copy) => {
    const [holder, key] = locate(copy, path);
    if (!(key in holder)) throw new Error(`The manifest has no ${path}`);
    delete holder[key];
  });

const ACTIONS: [RegExp, Action][] = [
  [/^Remove (\.\S+) from the manifests of (.+)\.$/, removeField],
  [
    /^Delete the (rules) key of the ClusterRole from the manifests of (.+?)\. /,
    (work, key, unit) => removeField(work, `.${key}`, unit),
  ],
  [
    /^In the manifests of (.+), give (\.\S+) the value that (\S+) sets/,
    async ({ cluster, fight }, unit, path) => {
      const [holder, key] = locate(
        await waitUntil(
          'the other side has set its value',
          async () => {
            const live = await cluster.live(fight.target);
            return (await fight.isRight(live)) ? live : undefined;
          },
          PATIENCE,
        ),
        path,
      );
      await edit(fight, [appNamed(fight, unit)], (copy) =>
        Object.assign(locate(copy, path)[0], { [key]: holder[key] }),
      );
    },
  ],
  [
    /^Add to ((?:Application|Kustomization) [\w/-]+)/,
    ({ cluster, fight, snippet }, unit) => cluster.apply([add(appNamed(fight, unit).resource, snippet)]),
  ],
  [/^Choose the one place/, async () => {}],
  [
    /^Annotate (?:it in Git|the object wherever it is defined)/,
    (work) => {
      work.annotated = work.snippet;
      return edit(work.fight, work.fight.apps, (copy) => add(copy, work.snippet));
    },
  ],
  [
    /^Once that is live, remove the object from the others/,
    async ({ fight }) => {
      await allApplied(fight.apps);
      for (const app of fight.apps.slice(1)) {
        app.manifests = app.manifests.filter((item) => !isSame(item, fight.target));
        await app.push();
      }
    },
  ],
  [
    /^When all have synced, take the annotation off/,
    async ({ fight, annotated }) => {
      await allApplied(fight.apps);
      await edit(fight, fight.apps, ({ metadata }) => {
        for (const key of Object.keys(annotated?.metadata.annotations)) delete metadata.annotations[key];
      });
    },
  ],
  [
    /^Find the copies: run kubeflap check on the manifests/,
    async ({ cluster, fight }) => {
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: fight.apps[0]?.manifests });
      const found = await cluster.command(['bash', '-c', 'kubeflap check - --format json || true'], input);
      if (JSON.parse(found).incidents[0]?.kind !== 'duplicate-resource') throw new Error('check finds no copies');
    },
  ],
  [
    /^Merge them into one/,
    async ({ fight }) => {
      const [app] = fight.apps as [App];
      const lost = copiesIn(app, fight).slice(0, -1);
      app.manifests = app.manifests.filter((item) => !lost.includes(item));
      await app.push();
    },
  ],
];

export async function follow(cluster: Cluster, fight: Fight, steps: FixStep[]): Promise<void> {
  const work: Work = { cluster, fight, snippet: {} };
  for (const { text, code } of steps) {
    // Nobody is quicker than this.
    await seconds(5);
    work.snippet = code?.language === 'yaml' ? parse(code.text) : {};
    const own = Object.entries(fight.actions ?? {}).find(([start]) => text.startsWith(start))?.[1];
    const [pattern, action] = ACTIONS.find(([known]) => known.test(text)) ?? [];
    if (code?.language === 'shell') await cluster.command(['bash', '-e', '-o', 'pipefail', '-c', code.text]);
    else if (own) await own();
    else if (pattern && action) await action(work, ...(pattern.exec(text)?.slice(1) ?? []));
    else throw new Error(`The lab cannot follow "${text}"`);
  }
}
