import type { Scene } from '../controllers/fixes/scene.js';
import type { Episode } from '../detect/episode.js';
import type { ObjectId } from '../kubernetes/identity.js';
import type { Fix } from '../model/incident.js';

// A summary is the kind's sentence and then the cause's. It names no object, since it also heads a group of incidents.

export interface KindWording {
  /** What happens, as a sentence. */
  what(scene: Scene): string;
  /** A second sentence, for when no cause is known. */
  otherwise(scene: Scene): string;
  /** At least one. Used when no cause is known, or the cause has none for these parties. */
  fixes(scene: Scene): Fix[];
}

export interface CauseWording {
  /** Whether a log shows this cause. `check` names its own. */
  fits(episode: Episode, object: ObjectId): boolean;
  /** A clause without a capital or a full stop. It must hold both before and after the first write. */
  why(scene: Scene): string;
  fixes(scene: Scene): Fix[];
}
