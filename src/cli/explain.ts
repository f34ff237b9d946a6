import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { parseObjectQuery } from '../explain/object-query.js';
import { renderJson, terminalOptions } from '../report/terminal.js';
import { loadSettings } from './analyze.js';
import { addLogInputOptions, type LogInputFlags, openLogInput } from './log-input.js';
import { formatOption, parseName } from './options.js';

interface ExplainFlags extends LogInputFlags {
  format: 'text' | 'json';
  namespace?: string;
  config?: string;
  limit?: number;
}

const TEXT_LIMIT = 20;

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

/** kubectl also takes `deploy web`, and the report prints `deployments.apps shop/web`. */
function splitArguments(object: string, paths: string[]): [object: string, paths: string[]] {
  const [next = '-', ...rest] = paths;
  const isName = !/[/ ]/.test(object) && next !== '-' && rest.length > 0 && !existsSync(next);
  return isName ? [`${object}/${next}`, rest] : [object, paths];
}

async function explain(firstWord: string, otherWords: string[], flags: ExplainFlags): Promise<void> {
  const { since, until, cluster, format, limit, showValues } = flags;
  const [object, paths] = splitArguments(firstWord, otherWords);
  const query = parseObjectQuery(object, flags);
  const options = { since, until, cluster, showValues, settings: await loadSettings(flags.config) };
  const source = openLogInput(paths, flags);
  const { explainObject } = await import('../explain/explain.js');
  if (format === 'json') {
    process.stdout.write(renderJson(await explainObject(query, source, { ...options, limit })));
    return;
  }
  const { renderStory } = await import('../explain/text.js');
  process.stdout.write(
    renderStory(await explainObject(query, source, options), terminalOptions(), limit ?? TEXT_LIMIT),
  );
}

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description('show who changed which field of one object, and why a pod was replaced')
    .argument('<object>', 'as for kubectl: deploy/web, deployments.apps/shop/web, pod/web-5d9f8-x2k4q')
    .argument('[path...]', 'audit logs, as for analyze');
  addLogInputOptions(command)
    .option('-n, --namespace <name>', "the object's namespace, if its name is in several", parseName)
    .addOption(formatOption('it'))
    .option(
      '--limit <count>',
      `how much of the latest history to print (default: ${TEXT_LIMIT}; all in JSON)`,
      parseLimit,
    )
    .option('--config <file>', 'ignore rules and thresholds for the incidents it names')
    .action(explain);
}
