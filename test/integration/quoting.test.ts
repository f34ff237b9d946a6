// What is printed for a shell or for jq, read back by the real thing.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { codeOf, HOSTILE, PARTIES, situation } from '../support/situations.js';
import { programFolder } from './support/conda.js';
import { run } from './support/processes.js';

/** The arguments that `program` receives when bash runs `command`. */
async function argumentsOf(program, command) {
  const printed = await run('bash', ['-c', `${program}() { printf '%s\\0' "$@"; }; ${command}`]);
  return printed.split('\0').slice(0, -1);
}

test.each(HOSTILE)('a shell passes %j on as data', async (text) => {
  const [patch] = codeOf(
    {
      kind: 'leftover-fields',
      object: { ...situation().object, name: text, namespace: text },
      departed: [{ manager: text, operation: 'Apply', index: 0, paths: [['data', 'key']] }],
    },
    'shell',
  );
  const received = await argumentsOf('kubectl', patch);
  expect(received.slice(0, -1)).toEqual(['patch', `deployments.apps/${text}`, '-n', text, '--type=json', '-p']);
  expect(JSON.parse(received.at(-1))[0].value).toBe(text);

  const flux = { ...PARTIES.flux, owner: { tool: 'flux', name: text } };
  const [suspend] = codeOf({ cause: 'autoscaled-replicas', parties: [flux, PARTIES.hpa] }, 'shell');
  const endOfFlags = text.startsWith('-') ? ['--'] : [];
  expect(await argumentsOf('flux', suspend)).toEqual(['suspend', 'kustomization', ...endOfFlags, text]);
  expect(patch + suspend).not.toMatch(/[\p{C}\p{Zl}]/u);
});

test.each(HOSTILE)("Argo CD's jq expression for %j deletes that field and no other", async (text) => {
  const jq = join(await programFolder('jq', ['jq'], ['jq']), 'jq');
  const [rule] = codeOf({ fields: [['spec', text, { key: 'name', value: text }, text]] }, 'yaml');
  const [expression] = parse(rule).spec.ignoreDifferences[0].jqPathExpressions;
  const other = { name: 'other', [text]: 1 };
  const input = JSON.stringify({ spec: { [text]: [other, { name: text, [text]: 2 }] } });
  expect(JSON.parse(await run(jq, [`del(${expression})`], { input }))).toEqual({
    spec: { [text]: [other, { name: text }] },
  });
});
