import * as z from 'zod';

export const IgnoreRule = z
  .strictObject({
    name: z.string().min(1).describe('The name under which ignored writes are counted.'),
    cluster: z.string().optional(),
    group: z.string().optional().describe('The API group; "" is the core group.'),
    resource: z.string().optional().describe('The lower-case plural, such as deployments or deployments.apps.'),
    namespace: z.string().optional(),
    object: z.string().optional().describe("The object's name."),
    manager: z.string().optional(),
    username: z.string().optional(),
    fields: z
      .array(z.string().regex(/^[.[*]/, 'a field path starts with "."'))
      .min(1)
      .optional()
      .describe('Ignore only changes at or below these paths.'),
    withoutBodies: z.boolean().optional().describe('Ignore only writes that were logged without a body.'),
  })
  .refine((rule) => Object.keys(rule).length > 1, 'a rule with only a name would ignore everything')
  .describe('Every given key must match. `*` matches any text.');
export type IgnoreRule = z.infer<typeof IgnoreRule>;

/** The names of the rules that matched no write. One that matched is counted under its name, if only with zero. */
export function idleRules(rules: readonly IgnoreRule[], { ignored }: { ignored: Record<string, number> }): string[] {
  return [...new Set(rules.map(({ name }) => name))].filter((name) => !Object.hasOwn(ignored, name));
}
