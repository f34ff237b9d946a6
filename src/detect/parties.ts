import { byObject } from '../base/memo.js';
import { isCommandLine } from '../controllers/recognise.js';
import { programOf } from '../kubernetes/actor.js';
import { countBy } from './series.js';
import { type Step, type Writer, withoutPod } from './step.js';

interface Controller {
  key: string;
  latest: Writer;
  /** The latest writer of each of its pods. */
  pods: Writer[];
  /** How often a pod wrote again after another had. */
  returns: number;
  withoutPod: Writer | undefined;
}

/**
 * The party behind each step. A controller's pods count as separate parties only where they take turns, since one
 * pod following another is just a restart.
 */
export function partiesOf(steps: readonly Step[]): Writer[] {
  const controllers: Controller[] = [];
  for (const { writer } of steps) noteWriter(controllerOf(controllers, writer), writer);
  const parties: Writer[] = [];
  for (const { writer } of steps) parties.push(partyOf(controllerOf(controllers, writer), writer));
  return parties;
}

// There are seldom more than two controllers or pods, and a list of two is searched faster than a map.
function controllerOf(controllers: Controller[], writer: Writer): Controller {
  for (const controller of controllers) if (controller.key === writer.key) return controller;
  const controller = { key: writer.key, latest: writer, pods: [writer], returns: 0, withoutPod: undefined };
  controllers.push(controller);
  return controller;
}

function indexOfPod({ pods }: Controller, { pod }: Writer): number {
  let index = 0;
  while (index < pods.length && (pods[index] as Writer).pod !== pod) index++;
  return index;
}

function noteWriter(controller: Controller, writer: Writer): void {
  if (writer === controller.latest) return;
  const index = indexOfPod(controller, writer);
  if (writer.pod !== controller.latest.pod && index < controller.pods.length) controller.returns++;
  controller.pods[index] = writer;
  controller.latest = writer;
}

function partyOf(controller: Controller, writer: Writer): Writer {
  if (controller.returns >= 2) return controller.pods[indexOfPod(controller, writer)] as Writer;
  controller.withoutPod ??= withoutPod(controller.latest);
  return controller.withoutPod;
}

/** Whether the writer's controller is one of `parties`, whichever pod it is. */
export function isAmong({ key }: Writer, parties: readonly Writer[]): boolean {
  for (const party of parties) if (party.key === key) return true;
  return false;
}

export function areAmong(some: readonly Writer[], all: readonly Writer[]): boolean {
  for (const writer of some) if (!isAmong(writer, all)) return false;
  return true;
}

const processOf = byObject(({ username, userAgent, pod, owner }: Writer): string => {
  // A program may name its user agent after each of its controllers, as in `program-controller`.
  const program = username.startsWith('system:serviceaccount:') ? programOf(userAgent).split('-')[0] : userAgent;
  return [username, program, pod, owner?.name].join();
});

export function areOneProcess(parties: readonly Writer[]): boolean {
  return parties.every((party) => processOf(party) === processOf(parties[0] as Writer));
}

export function isSameProgram(a: Writer, b: Writer): boolean {
  return (
    a.username === b.username &&
    (programOf(a.userAgent) === programOf(b.userAgent) || isCommandLine(a) || isCommandLine(b))
  );
}

/** The creator, and then each controller with more than one of the steps, as it last wrote. */
export function regularsIn(steps: readonly Step[], creator: Writer): Writer[] {
  const counts = countBy(steps, ({ writer }) => writer.key);
  const regulars = new Map<string, Writer>().set(creator.key, creator);
  for (const { writer } of steps) if ((counts.get(writer.key) ?? 0) >= 2) regulars.set(writer.key, writer);
  return Array.from(regulars.values(), withoutPod);
}
