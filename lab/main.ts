import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { Argument, program } from 'commander';
import { installControlPlane } from '../test/integration/support/control-plane.js';
import { run } from '../test/integration/support/processes.js';
import { buildPrograms, redisFolder } from './programs.js';
import { RECORDINGS, record } from './record.js';

const KEPT = 'test/recordings';
const NAMES = Object.keys(RECORDINGS) as (keyof typeof RECORDINGS)[];

program
  .name('npm run lab --')
  .description('Records the real Flux, Argo CD and Kyverno, and tries the fixes that kubeflap prints for their fights.')
  .addArgument(new Argument('[recordings...]').choices(NAMES).default(NAMES))
  .option('--out <folder>', 'where each recording gets its folder', KEPT)
  .option('--only <pattern>', 'play only the fights whose names match', '')
  .action(async (names: typeof NAMES, { out, only }) => {
    if (only && out === KEPT) program.error('--only would replace a recording with a part of it; add --out');
    if (process.env.KUBEFLAP_LAB_ISOLATED) {
      // Exiting, unlike being killed, stops the servers.
      for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
      await run('ip', ['link', 'set', 'lo', 'up']);
      for (const name of names) await record(name, join(resolve(out), name), new RegExp(only));
      return;
    }
    await Promise.all([buildPrograms(), installControlPlane().then(redisFolder)]);
    // Kyverno and Argo CD listen on every address, so they get a network that has only loopback.
    const again = ['--net', '--map-root-user', process.execPath, ...process.execArgv, ...process.argv.slice(1)];
    const { status, error } = spawnSync('unshare', again, {
      stdio: 'inherit',
      env: { ...process.env, KUBEFLAP_LAB_ISOLATED: '1' },
    });
    if (error) throw error;
    process.exitCode = status ?? 1;
  })
  .parseAsync();
