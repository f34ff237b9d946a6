import { readFileSync } from 'node:fs';

/** The notices that must accompany a copy of these packages. */
export function licencesOf(names) {
  return names.map((name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`).join('\n');
}
