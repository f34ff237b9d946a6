import { deployToolOf, ownerMarkedBy } from '../../controllers/deploy-tools.js';
import { INSTANCE_LABEL, instanceOf, managerOfTool, markedOwners, marksOfTool } from '../../controllers/owners.js';
import type { Owner } from '../../kubernetes/actor.js';
import { valueAt } from '../../kubernetes/path.js';
import type { Party } from '../../model/situation.js';
import type { LiveObject, Subject } from '../subject.js';
import type { Draft } from './draft.js';

export function sharedOwnership(subject: Subject): Draft[] {
  const { body, live } = subject;
  if (!live) return [];
  const holders = liveOwners(live);
  const named = markedOwners(body);
  if (named.length > 0) {
    const rivals = findRivals(named, holders);
    return rivals ? [contest(subject, ...rivals)] : [];
  }
  // A rendered chart names its release only in the instance label. That counts where the live label names the owner.
  const instance = instanceOf(body);
  const holder = holders.find(({ tool, name }) => /^(argocd|helm)$/.test(tool) && name === instanceOf(live.body));
  if (!instance || !holder || holder.name === instance) return [];
  const draft = contest(subject, { tool: holder.tool, name: instance }, holder);
  const notes = ['Only the instance label names the owner. Check that the chart was rendered with its release name.'];
  return [{ ...draft, confidence: 'suspected', fields: [INSTANCE_LABEL], notes }];
}

function liveOwners({ body, entries }: LiveObject): Owner[] {
  const marked = markedOwners(body);
  const isArgo = entries.some(({ manager }) => deployToolOf(manager) === 'argocd');
  const byLabel = isArgo && !marked.some(({ tool }) => tool === 'argocd') && ownerMarkedBy('argocd', body);
  return byLabel ? [byLabel, ...marked] : marked;
}

/** Where both sides carry one tool's marks, those decide: the marks of other tools date from before an adoption. */
function findRivals(named: Owner[], holders: Owner[]): [Owner, Owner] | undefined {
  const pairs = named.flatMap((owner) => holders.map((holder): [Owner, Owner] => [owner, holder]));
  const sameTool = pairs.filter(([owner, holder]) => owner.tool === holder.tool);
  if (sameTool.length > 0) return sameTool.find(([owner, holder]) => !isSameOwner(owner, holder));
  return pairs.find(([owner, holder]) => !(owner.tool.endsWith('helm') && holder.tool.endsWith('helm')));
}

function isSameOwner(a: Owner, b: Owner): boolean {
  return a.name === b.name && (!a.namespace || !b.namespace || a.namespace === b.namespace);
}

function contest({ body, live, applier }: Subject, owner: Owner, holder: Owner): Draft {
  const partyFor = (each: Owner): Party => {
    const isApplierTool = deployToolOf(applier.manager) === each.tool;
    return {
      ...applier,
      ...(!isApplierTool && { manager: managerOfTool(each.tool), mode: 'patch' as const }),
      owner: each,
    };
  };
  const marks = [...new Set([owner.tool, holder.tool])].flatMap(marksOfTool);
  const fields = marks.filter((mark) => valueAt(body, mark) !== valueAt(live?.body, mark));
  const parties = [partyFor(owner), partyFor(holder)];
  return { kind: 'will-fight', cause: 'shared-ownership', parties, fields, notes: [] };
}
