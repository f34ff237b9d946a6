// Runs the built command line. `npm test` builds first; before `npx vitest`, run `npm run build`.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Standard input. */
  input?: string | Buffer;
}

/** A folder that is removed when the test ends. */
export function tempDir() {
  const path = mkdtempSync(join(tmpdir(), 'kubeflap-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/**
 * Starts kubeflap, with none of the developer's environment, and kills it when the test ends. `output` grows as it
 * prints; `done` gives the exit code and all of the output.
 */
export function startCli(args: string[], { cwd, env }: RunOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  // A command that refuses its arguments exits without reading its input.
  child.stdin.on('error', () => {});
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, done };
}

/** Runs kubeflap to its end: `const { code, stdout, stderr } = await runCli(['analyze', file])`. */
export function runCli(args: string[], options: RunOptions = {}) {
  const { child, done } = startCli(args, options);
  child.stdin.end(options.input);
  return done;
}
