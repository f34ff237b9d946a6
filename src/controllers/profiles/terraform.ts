import type { FieldPath } from '../../kubernetes/path.js';
import type { FixStep } from '../../model/incident.js';
import { dottedPath, positionalPath, type Step, spellAll } from '../fixes/code/paths.js';
import { hclString } from '../fixes/code/quote.js';
import { command } from '../fixes/code/snippet.js';
import type { Scene } from '../fixes/scene.js';
import type { Applier } from '../fixes/tool.js';
import type { ControllerProfile } from '../profile.js';

// In the provider's typed resources these are maps, with keys as they are. Other nesting is a list of blocks.
const MAPS = /^(annotations|labels|data|binaryData|nodeSelector|matchLabels|limits|requests)$/;
// A repeated block is named in the singular.
const BLOCKS = /^(containers|initContainers|ports|volumes|volumeMounts|rules|webhooks|subjects|tolerations)$/;

function typedAttribute(steps: readonly Step[]): string | undefined {
  let text = '';
  for (const [i, step] of steps.entries()) {
    const parent = steps[i - 1];
    if (typeof step === 'number') {
      text += `[${step}]`;
    } else if (typeof parent === 'string' && MAPS.test(parent)) {
      text += `[${hclString(step)}]`;
    } else if (/^[a-z]\w*$/i.test(step)) {
      const name = (BLOCKS.test(step) ? step.slice(0, -1) : step).replace(/([a-z\d])([A-Z])/g, '$1_$2').toLowerCase();
      text += `${typeof parent === 'string' ? '[0]' : ''}${i > 0 ? '.' : ''}${name}`;
    } else {
      return undefined;
    }
  }
  return text;
}

function ignoreChanges(paths: Step[][]): FixStep | undefined {
  const attributes = paths.map(typedAttribute);
  if (attributes.includes(undefined)) return undefined;
  return {
    text: 'Add to the resource, keeping what it ignores already:',
    code: { language: 'hcl', text: `lifecycle {\n  ignore_changes = [${attributes.join(', ')}]\n}` },
    caution: 'The attribute name is derived from the field; terraform validate confirms it.',
  };
}

function computedFields(paths: Step[][]): FixStep {
  const fields = new Set([
    'metadata.labels',
    'metadata.annotations',
    ...paths.map((path) => dottedPath(path, hclString)),
  ]);
  return {
    text: 'Add to the kubernetes_manifest resource, keeping any computed fields it has:',
    code: { language: 'hcl', text: `computed_fields = [${[...fields].map(hclString).join(', ')}]` },
    caution: 'The first two are the defaults, which setting the list would otherwise drop.',
  };
}

const tool: Applier = {
  role: 'applier',
  source: () => 'the Terraform configuration',
  keepsOwnRecord: true,
  ignore({ body, fields }: Scene, { manager }) {
    const paths = spellAll(fields, (path: FieldPath) => positionalPath(body, path));
    if (!paths) return [];
    // `Terraform` is kubernetes_manifest's field manager and `HashiCorp` the typed resources'. Other providers differ.
    const step = manager === 'Terraform' ? computedFields(paths) : manager === 'HashiCorp' && ignoreChanges(paths);
    return step ? [{ title: 'Have Terraform ignore the field', steps: [step] }] : [];
  },
  spare: { text: 'If Terraform gives the object up, run terraform state rm on it, so that it is not destroyed.' },
  diff: () => command('terraform plan'),
  force: {
    text: 'Add to the kubernetes_manifest resource:',
    code: { language: 'hcl', text: 'field_manager {\n  force_conflicts = true\n}' },
  },
};

export const terraform: ControllerProfile = {
  id: 'terraform',
  title: 'Terraform',
  managers: /^(Terraform|HashiCorp)$|^terraform-provider-/,
  traits: { applies: true },
  tool,
};
