import { repair } from '../../../controllers/fixes/operator.js';
import { applierOf, firstParty } from '../../../controllers/fixes/scene.js';
import type { Fix } from '../../../model/incident.js';
import { findCopies, MERGE_COPIES } from '../copies.js';
import type { CauseWording } from '../wording.js';

export const duplicateManifest: CauseWording = {
  why: () => 'the manifests define the object twice, so every run applies one version and then the other',
  fixes(scene): Fix[] {
    const party = firstParty(scene);
    if (!applierOf(party)) return [repair(party, 'build each object once in a reconcile, and write it once.')];
    return [{ title: 'Define the object once', steps: [findCopies(party), MERGE_COPIES] }];
  },
};
