import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const handedOut = new Set<number>();

/** A loopback port that is free now. No port is given twice, since its first taker may not be listening yet. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  if (handedOut.has(port)) return freePort();
  handedOut.add(port);
  return port;
}

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
  /** Ends the wait early, with the signal's reason. */
  signal?: AbortSignal;
}

/** Polls until `probe` gives something truthy, and returns it. A probe that throws counts as "not yet". */
export async function waitUntil<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeoutMs = 120_000, intervalMs = 250, signal }: WaitOptions = {},
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  while (Date.now() < deadline) {
    signal?.throwIfAborted();
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(intervalMs);
  }
  throw new Error(`Gave up after ${timeoutMs / 1000} s of waiting until ${what}`, { cause });
}

export interface ProcessOptions {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Service {
  /** The end of what it has printed, both streams together. */
  output(): string;
  /** Like `waitUntil`, but fails at once, with the service's output, if the service exits. */
  waitUntil<T>(what: string, probe: () => T | Promise<T>, options?: WaitOptions): Promise<NonNullable<T>>;
  /** Signals it, SIGKILL unless told otherwise, and waits for its end. Safe to call twice. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

const KEPT_OUTPUT = 20_000;

/** Starts a long-running program. It is killed, at the latest, when this process exits. */
export function startService(command: string, args: string[], { env, cwd }: ProcessOptions = {}): Service {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  const keep = (text: string): void => {
    output = (output + text).slice(-KEPT_OUTPUT);
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', keep);
  child.on('error', (error) => keep(error.message));

  const kill = (): void => void child.kill('SIGKILL');
  process.on('exit', kill);
  const exit = new AbortController();
  const closed = new Promise<void>((resolve) => {
    child.on('close', (code, signal) => {
      process.off('exit', kill);
      exit.abort(new Error(`${basename(command)} ended with ${signal ?? code}:\n${output}`));
      resolve();
    });
  });

  return {
    output: () => output,
    waitUntil: (what, probe, options) => waitUntil(what, probe, { ...options, signal: exit.signal }),
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return closed;
    },
  };
}

/** Runs a program to its end and returns its standard output. Any exit code but 0 throws, with its standard error. */
export async function run(
  command: string,
  args: string[],
  { env, cwd, input = '' }: ProcessOptions & { input?: string } = {},
): Promise<string> {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  // A program that ends without reading its input is judged by its exit code.
  child.stdin.on('error', () => {}).end(input);
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${basename(command)} ${args.join(' ')} ended with ${code}:\n${printed.stderr}`);
  return printed.stdout;
}
