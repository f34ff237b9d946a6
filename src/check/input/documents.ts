import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
} from 'yaml';
import { UsageError } from '../../errors.js';
import { child, type Json, textAt } from '../../kubernetes/json.js';
import type { Place } from '../result.js';
import { KUBECTL_YAML } from './yaml-dialect.js';

const MAX_ALIASED_VALUES = 200_000;
const MAX_DEPTH = 200;
const CHARACTERS_PER_VALUE = 100;

/** A document, or an item of a `List`. */
export interface Entry {
  value: Json;
  place: Place;
}

/** Every document of a YAML or JSON text, with lists unpacked. Errors never quote the text, which may be a secret. */
export function parseEntries(file: string, text: string): Entry[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const refuse: Refuse = (offset, reason) => {
    throw new UsageError(`${file}:${lineAt(offset)}: ${reason}`);
  };
  const guard = new ExpansionGuard(refuse);
  const entries: Entry[] = [];
  let previousEnd = 0;

  for (const document of parseAllDocuments(text, { ...KUBECTL_YAML, lineCounter })) {
    const [error] = document.errors;
    if (error) refuse(error.pos[0], `not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
    const { contents } = document;
    if (!contents || (isScalar(contents) && contents.value === null)) continue;
    guard.inspect(contents);

    const source = helmSource(text.slice(previousEnd, contents.range[0]));
    previousEnd = contents.range[1];
    for (const [value, node] of unpack(toJson(document, refuse), contents)) {
      entries.push({ value, place: { file, line: lineAt(node.range?.[0]), ...(source && { source }) } });
    }
  }
  return entries;
}

type Refuse = (offset: number | undefined, reason: string) => never;

function toJson(document: Document.Parsed, refuse: Refuse): Json {
  try {
    return document.toJS({ maxAliasCount: -1 }) as Json;
  } catch (error) {
    return refuse(document.contents?.range[0], `not valid YAML (${(error as Error).message})`);
  }
}

function helmSource(comments: string): string | undefined {
  return [...comments.matchAll(/^# Source: (.+)$/gm)].at(-1)?.[1]?.trim();
}

/** The items of an array, a `List` or a typed list such as `RoleList`; undefined for anything else. */
export function itemsOf(value: Json): Json[] | undefined {
  if (Array.isArray(value)) return value;
  const kind = textAt(value, 'kind');
  const items = child(value, 'items');
  if (!kind?.endsWith('List') || (items === undefined && kind !== 'List')) return undefined;
  if (!Array.isArray(items)) return items ? undefined : [];
  if (kind === 'List') return items;
  // The API server leaves the type off the items of a typed list.
  const type = { apiVersion: child(value, 'apiVersion'), kind: kind.slice(0, -'List'.length) };
  return items.map((item) => (child(item, 'metadata') ? { ...type, ...(item as object) } : item));
}

function unpack(value: Json, node: Node): [Json, Node][] {
  const items = itemsOf(value);
  if (!items) return value === null ? [] : [[value, node]];
  const list = isMap(node) ? node.get('items', true) : node;
  return items.flatMap((item, index) => {
    const itemNode = isSeq(list) ? list.items[index] : undefined;
    return unpack(item, isNode(itemNode) ? itemNode : node);
  });
}

/**
 * Measures what a file's aliases would expand to, without expanding them. The parser's own limit counts uses, so it
 * refuses a small anchor that is used often and lets a huge one through.
 */
class ExpansionGuard {
  readonly #refuse: Refuse;
  readonly #anchors = new Map<string, number>();
  #aliased = 0;

  constructor(refuse: Refuse) {
    this.#refuse = refuse;
  }

  inspect(contents: Node): void {
    this.#anchors.clear();
    this.#sizeOf(contents, 0);
  }

  #sizeOf(node: unknown, depth: number): number {
    if (isPair(node)) {
      // `{{ x }}` is valid YAML: a map whose key is a map.
      if (isCollection(node.key)) this.#refuse(node.key.range?.[0], 'this looks like a template; render it first');
      return this.#sizeOf(node.key, depth) + this.#sizeOf(node.value, depth);
    }
    if (!isNode(node)) return 0;
    const offset = node.range?.[0];
    if (depth > MAX_DEPTH) this.#refuse(offset, `nested more than ${MAX_DEPTH} levels deep`);
    if (isAlias(node)) return this.#expand(node.source, offset);

    // An alias inside its own anchor never ends.
    if (node.anchor) this.#anchors.set(node.anchor, Number.POSITIVE_INFINITY);
    let size = 1;
    if (isCollection(node)) for (const item of node.items) size += this.#sizeOf(item, depth + 1);
    else size += String(node.value).length / CHARACTERS_PER_VALUE;
    if (node.anchor) this.#anchors.set(node.anchor, size);
    return size;
  }

  #expand(anchor: string, offset: number | undefined): number {
    const size = this.#anchors.get(anchor) ?? this.#refuse(offset, 'not valid YAML (an alias without an anchor)');
    this.#aliased += size;
    if (this.#aliased > MAX_ALIASED_VALUES) {
      this.#refuse(offset, `aliases expand to more than ${MAX_ALIASED_VALUES.toLocaleString('en')} values`);
    }
    return size;
  }
}
