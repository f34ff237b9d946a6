import * as z from 'zod';
import { ContestedField, Diagnosis, FieldValue } from '../model/incident.js';

const Count = z.int().nonnegative();

export const Place = z.object({
  file: z.string().describe('As named on the command line; "(stdin)" for standard input.'),
  line: z.int().positive().describe('Where the object begins.'),
  source: z.string().optional().describe("The template named by Helm's `# Source:` comment."),
});
export type Place = z.infer<typeof Place>;

const Value = FieldValue.extend({
  label: z.string().describe('`manifest` or `live`; for a duplicate, the number of its definition, from 1.'),
});

export const Finding = Diagnosis.extend({
  fields: z.array(ContestedField.extend({ values: z.array(Value) })).max(5),
  places: z.array(Place).min(1).describe('Where the object is defined. Of several definitions, the last one wins.'),
});
export type Finding = z.infer<typeof Finding>;

export const CheckResult = z.object({
  version: z.literal(1),
  incidents: z.array(Finding).describe('In the order of the manifests.'),
  checked: z.object({
    objects: Count.describe('Distinct objects in the manifests.'),
    live: Count.nullable().describe('Those among them that the live dump holds; null without one.'),
    ignored: Count.describe('Findings that an `ignore` rule left out.'),
  }),
  notes: z.array(z.string()).describe('What could not be checked.'),
});
export type CheckResult = z.infer<typeof CheckResult>;

export function formatPlace({ file, line, source }: Place): string {
  return `${file}:${line}${source ? ` (${source})` : ''}`;
}
