#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { UsageError } from '../errors.js';
import { addAnalyzeCommand } from './analyze.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const program = new Command('kubeflap')
  .description('Finds Kubernetes controllers that fight over a field, and says what ends it.')
  .version(version)
  .exitOverride();

addAnalyzeCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) process.stderr.write(`kubeflap: ${error.message}\n`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
