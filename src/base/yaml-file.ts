import { isNode, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { UsageError } from './errors.js';
import { readSmallFile } from './small-file.js';

/** Reads a configuration file. Each mistake is reported with its line, and without the text there, which may be a secret. */
export function loadYamlFile<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(readSmallFile(file), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw new UsageError(`${at(syntaxError.pos[0])}: not valid YAML (${syntaxError.code})`);

  let content: unknown;
  try {
    content = document.toJS();
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message}`);
  }
  const result = schema.safeParse(content ?? {});
  if (result.success) return result.data;

  const offsetOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return node.range[0];
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : 0;
  };
  const lines = result.error.issues.map((issue) => {
    const culprit = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${at(offsetOf(culprit))}: ${issue.path.length > 0 ? `${issue.path.join('.')}: ` : ''}${issue.message}`;
  });
  throw new UsageError(lines.join('\n'));
}
