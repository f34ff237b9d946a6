import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';

const LOGS = [1, 2].map((server) => `${process.cwd()}/test/recordings/wider/apiserver-${server}.log.gz`);

test.each(['text', 'markdown'])('%s counts each excuse, and names its objects only when asked to', async (format) => {
  const print = async (...flags) => (await runCli(['analyze', ...LOGS, '--format', format, ...flags])).stdout;
  const [brief, full] = [await print(), await print('--show-excused')];
  expect(brief).toContain('job-runs');
  expect(brief).not.toContain('ci/linux');
  expect(full).toContain('Each member runs to completion');
  expect(full).toContain('runnersets.lab.example.com ci/linux');
});
