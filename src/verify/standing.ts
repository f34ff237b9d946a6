// Silence does not end `leftover-fields` or `duplicate-resource`. Only a body shows whether they are still there.
import { warnerOfDuplicates } from '../controllers/resources.js';
import { isObject, type Json } from '../kubernetes/json.js';
import { formatPath, isWithin, type Segment } from '../kubernetes/path.js';
import type { Incident } from '../model/incident.js';
import { MOST_FIELDS } from '../model/limits.js';
import type { Write } from '../model/write.js';
import { comparable } from './scope.js';

/** `declared`: the fields are there, but now because the applier asks for them. */
export type Standing = 'present' | 'declared' | 'gone';

function childrenOf(value: Json | undefined): [Segment, Json | undefined][] {
  if (isObject(value)) return Object.entries(value);
  return (Array.isArray(value) ? value.filter(isObject) : []).flatMap((item) =>
    Object.entries(item).flatMap(([key, id]): [Segment, Json][] =>
      typeof id === 'string' || typeof id === 'number' ? [[{ key, value: id }, item]] : [],
    ),
  );
}

function holds(value: Json | undefined, path: string, at: Segment[] = []): boolean {
  const here = comparable(formatPath(at));
  if (!isWithin(path, here)) return false;
  return here === path || childrenOf(value).some(([segment, child]) => holds(child, path, [...at, segment]));
}

function standingOfFields({ fields, actors }: Incident, write: Write, earlier?: Standing): Standing | undefined {
  const left = fields.map(({ path }) => comparable(path)).filter((path) => holds(write.response, path));
  const isApply = write.mode.endsWith('-apply') && write.actor.manager === actors[0]?.manager;
  // Anybody else's dry run may be a rehearsal of the fix.
  if (write.dryRun && !isApply) return left.length > 0 && earlier !== 'declared' ? 'present' : undefined;
  // There may be more than were listed, which detection finds in the answer to an apply.
  if (left.length === 0) return isApply || fields.length < MOST_FIELDS || earlier === 'gone' ? 'gone' : undefined;
  if (!isApply) return earlier === 'declared' ? undefined : 'present';
  const manifest = write.mode === 'server-side-apply' ? write.request : write.ownership?.lastApplied;
  return left.every((path) => holds(manifest, path)) ? 'declared' : 'present';
}

/** What a write to the object shows, if anything. */
export function standingAfter(incident: Incident, write: Write, earlier?: Standing): Standing | undefined {
  if (write.rejection || write.mode === 'scale') return undefined;
  if (write.verb === 'delete') return write.dryRun ? undefined : 'gone';
  if (!write.response) return undefined;
  if (incident.kind === 'leftover-fields') return standingOfFields(incident, write, earlier);
  const warning = warnerOfDuplicates(incident.object)?.duplicates;
  if (!warning || write.dryRun || write.response.status === undefined) return undefined;
  return warning.read(write.response).length > 0 ? 'present' : 'gone';
}
