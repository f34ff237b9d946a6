import { command } from '../../../controllers/fixes/code/snippet.js';
import type { NamedParty, Scene } from '../../../controllers/fixes/scene.js';
import { applierOf, isForecast } from '../../../controllers/fixes/scene.js';
import { isAutoscaler, isCommandLine } from '../../../controllers/recognise.js';
import { giveWay, intruder } from '../remedies.js';
import { REPLICAS } from '../replicas.js';
import type { CauseWording } from '../wording.js';

/** An autoscaler known by its name or, where none takes part, whichever controller writes through `/scale`. */
function scalerTest({ parties }: Scene): (party: NamedParty) => boolean {
  const isKnown = (party: NamedParty): boolean => isAutoscaler(party) || party.manager === 'kube-controller-manager';
  return parties.some(isKnown) ? isKnown : (party) => party.mode === 'scale' && !isCommandLine(party);
}

function onlyScalers(scene: Scene): boolean {
  return !isForecast(scene) && scene.parties.length > 0 && scene.parties.every(scalerTest(scene));
}

export const autoscaledReplicas: CauseWording = {
  why(scene) {
    if (onlyScalers(scene)) return 'more than one autoscaler seems to target the workload';
    const pinner = applierOf(intruder(scene, scalerTest(scene))) ? 'the manifest' : 'the other side';
    return `the autoscaler sets the replica count, but ${pinner} pins it, so pods are started and stopped for nothing`;
  },
  fixes(scene) {
    if (!onlyScalers(scene)) return giveWay({ ...scene, fields: [REPLICAS] }, intruder(scene, scalerTest(scene)));
    const steps = [
      { text: 'See which ones target it:', code: command('kubectl get hpa', [], { '-n': scene.object.namespace }) },
      { text: 'Keep one, and delete the rest at their source. A KEDA ScaledObject brings an autoscaler of its own.' },
    ];
    return [{ title: 'Keep one autoscaler', steps }];
  },
};
