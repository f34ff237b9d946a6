import type { Write } from '../model/write.js';
import type { Change } from './change.js';
import type { IgnoreList } from './ignore.js';
import type { TrackedObject } from './objects.js';
import type { Retention } from './retention.js';
import type { DetectionSettings } from './settings.js';
import type { Step } from './step.js';

/** What a detector is shown of one write. */
export interface Context {
  object: TrackedObject;
  write: Write;
  step: Step;
  /** Without those that an ignore rule covers. */
  changes: readonly Change[];
  settings: DetectionSettings;
  /** The cluster's clock. */
  now: number;
  ignoreList: IgnoreList;
  retention: Retention;
}

export function isIgnoredField({ ignoreList, write, step }: Context, field: string): boolean {
  return ignoreList.coversField(write, step.sight, field);
}

/** The object's owner, tracked from now on. */
export function ownerOf({ object, retention, now }: Context): TrackedObject | undefined {
  const owner = object.parents.find(({ uid }) => uid !== undefined);
  return owner && retention.track(owner.object, now);
}

/** Another object of the same resource and namespace. The name '' stands for the collection. */
export function neighbourOf({ object, retention, now }: Context, name: string): TrackedObject | undefined {
  const { cluster, group, resource, namespace } = object.id;
  return retention.visit({ cluster, group, resource, namespace, name }, now);
}
