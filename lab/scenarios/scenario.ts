import type { Label } from '../../test/recordings/labels.js';
import type { App } from '../controllers/deployer.js';
import type { Manifest } from '../manifests.js';

/** A problem that is under way, and what the lab needs to tell whether a fix ends it and harms nothing. */
export interface Fight {
  label: Omit<Label, 'scenario' | 'verdict' | 'object'>;
  /** The object that is written in vain. It is also the one reported, unless `reportedOn` says otherwise. */
  target: Manifest;
  reportedOn?: Manifest;
  /** The first one keeps the object. */
  apps: App[];
  /** The title of the fix to follow, if not the first. */
  fix?: string;
  /** Steps in words that only this scenario can carry out, by how they begin. */
  actions?: Record<string, () => Promise<unknown>>;
  /** Edits a field beside the contested one in Git, and returns a test for its arrival. */
  changeNeighbour(): (live: Manifest) => boolean;
  /** What must be true of the object once the fix is in. */
  isRight(live: Manifest): boolean | Promise<boolean>;
  /** What must be true after every write to it, from the fix's first step on. */
  isUnharmed?(written: Manifest): boolean;
}
