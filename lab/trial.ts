// Tries a fix: the writes must stop, nothing may be harmed, and a later change in Git must still arrive.
import { isDeepStrictEqual } from 'node:util';
import type { FixStep } from '../src/model/incident.js';
import { waitUntil } from '../test/integration/support/processes.js';
import type { Trial } from '../test/recordings/labels.js';
import { type Cluster, PATIENCE, seconds } from './cluster.js';
import { follow } from './follow.js';
import { idOf, type Manifest } from './manifests.js';
import { readEvents } from './recording.js';
import type { Fight } from './scenarios/scenario.js';

// Two of Flux's intervals. Argo CD may have backed off for longer, so it must also say that it is in sync.
const QUIET_SECONDS = 130;
const SETTLING_SECONDS = 70;

/** The writes that were meant to change the object, less those to its status. */
async function writesTo(cluster: Cluster, target: Manifest, since: Date): Promise<Manifest[]> {
  const { resource, namespace, name } = idOf(target);
  const writes: Manifest[] = [];
  for await (const event of readEvents(cluster, since, `"name":"${name}"`)) {
    const { objectRef: ref, verb, requestURI } = event;
    const isOnTarget = ref?.resource === resource && ref.name === name && (ref.namespace ?? '') === namespace;
    const isWrite = !['get', 'list', 'watch'].includes(verb) && !requestURI.includes('dryRun');
    if (isOnTarget && isWrite && ref.subresource !== 'status') writes.push(event);
  }
  return writes;
}

async function expectPeace(cluster: Cluster, { apps, target, isRight }: Fight, when: string): Promise<void> {
  for (const app of apps) await waitUntil(`${app.unit} has synced ${when}`, app.hasApplied, PATIENCE);
  await seconds(SETTLING_SECONDS);
  const start = new Date();
  await seconds(QUIET_SECONDS);
  const { length } = await writesTo(cluster, target, start);
  if (length > 0) throw new Error(`${length} more writes ${when}`);
  // Flux does not say so while it is reconciling.
  for (const app of apps) await waitUntil(`${app.unit} is in sync ${when}`, app.isInSync, { timeoutMs: 15_000 });
  if (!(await isRight(await cluster.live(target)))) throw new Error(`The object is wrong ${when}`);
}

async function carryOut(cluster: Cluster, fight: Fight, steps: FixStep[]): Promise<void> {
  const start = new Date();
  await follow(cluster, fight, steps);
  await expectPeace(cluster, fight, 'after the fix');

  const hasArrived = fight.changeNeighbour();
  await fight.apps[0]?.push();
  await waitUntil('the change in Git arrives', async () => hasArrived(await cluster.live(fight.target)), PATIENCE);
  await expectPeace(cluster, fight, 'after the change in Git');

  for (const { verb, responseObject, responseStatus } of await writesTo(cluster, fight.target, start)) {
    if (verb === 'delete') throw new Error('The object was deleted');
    const isWhole = responseStatus.code < 300 && responseObject.kind === fight.target.kind;
    if (isWhole && fight.isUnharmed?.(responseObject) === false) throw new Error('A write did harm');
  }
}

export async function tryFix(cluster: Cluster, scenario: string, fight: Fight, incidents: Manifest[]): Promise<Trial> {
  const id = idOf(fight.reportedOn ?? fight.target);
  const incident = incidents.find(({ object: { cluster: _, ...object } }) => isDeepStrictEqual(object, id));
  const fix = incident?.fixes.find(({ title }: Manifest) => !fight.fix || title === fight.fix);
  const trial = {
    scenario,
    title: fix?.title,
    isFirst: fix === incident?.fixes[0],
    code: fix?.steps.flatMap(({ code }: FixStep) => code?.text ?? []),
  };
  try {
    if (!fix) throw new Error(incident ? 'No such fix was printed' : 'Nothing was reported');
    await carryOut(cluster, fight, fix.steps);
    return { ...trial, result: 'ended' };
  } catch (error) {
    return { ...trial, result: (error as Error).message };
  }
}
