// Times the HTML report and the dashboard on 1,000 fights, one of them of over 100,000 writes.
// Usage, after a build and with chromium on PATH: node bench/pages.mjs
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { withDatabase } from '../dist/store/database.js';
import { saveTraffic } from '../dist/store/traffic.js';

const RUNS = 5;
const folder = mkdtempSync(join(tmpdir(), 'kubeflap-'));
const [logFile, db, html] = ['audit.log', 'kubeflap.db', 'report.html'].map((name) => join(folder, name));

// Node 20 cannot import TypeScript, so the tests' helpers are compiled first.
const outfile = resolve('.cache/bench-pages.mjs');
const contents = "export * from './test/support/log.ts'; export * from './test/integration/support/chromium.ts';";
await build({
  stdin: { contents, resolveDir: '.' },
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const { controller, jsonLines, launchChromium, object, play } = await import(pathToFileURL(outfile));

function fight(log, number, rounds) {
  const target = object('v1', 'ConfigMap', `team-${number % 40}/app-${number}`, { data: {} });
  log.now = 0;
  log.every(3600 / rounds, rounds, () => {
    for (const side of ['tuner', 'keeper']) log.patch(controller(`${side}-${number}`), target, { data: { by: side } });
  });
}

async function timed(times, name, action) {
  // As while tail runs, the database has always changed since the server last read it.
  withDatabase(db, { create: false }, (open) => saveTraffic(open, { changedAt: performance.now() }));
  const start = performance.now();
  await action();
  times[name] = [...(times[name] ?? []), performance.now() - start];
}

async function measure(browser, url) {
  const times = {};
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    const shows = (text) =>
      page.waitForFunction((wanted) => document.querySelector('main')?.textContent.includes(wanted), text);
    await timed(times, 'open', () => page.goto(url).then(() => shows('1,000 incidents in 1,000 groups')));
    await timed(times, 'search', () => page.fill('[type=search]', 'app-0').then(() => shows('1 incident in 1 group')));
    await timed(times, 'incident', () => page.click('.row-link').then(() => shows('the first and latest of')));
    await page.close();
  }
  const median = (all) => Math.round(all.sort((a, b) => a - b)[Math.floor(RUNS / 2)]);
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [`${name} (ms)`, median(all)]));
}

const events = play((log) => {
  for (let number = 0; number < 1000; number++) fight(log, number, number === 0 ? 50_001 : 25);
});
writeFileSync(logFile, jsonLines(events));
const analyze = ['dist/cli/main.js', 'analyze', logFile, '--format', 'html', '--db', db];
writeFileSync(html, execFileSync(process.execPath, analyze, { maxBuffer: 2 ** 30 }));
console.log(`The report is ${(statSync(html).size / 1e6).toFixed(1)} MB.`);

const browser = await launchChromium();
const server = spawn(process.execPath, ['dist/cli/main.js', 'serve', '--db', db, '--port', '0']);
try {
  const [url] = /http\S+/.exec(await once(server.stdout, 'data'));
  console.table({ report: await measure(browser, pathToFileURL(html).href), dashboard: await measure(browser, url) });
} finally {
  server.kill();
  await browser.close();
  rmSync(folder, { recursive: true });
}
