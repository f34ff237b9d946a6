import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { analyze } from '../../src/index.js';
import { renderHtml } from '../../src/report/html/page.js';
import { runCli, tempDir } from '../support/cli.js';
import { hostileIncident, incident, report } from '../support/incidents.js';
import { controller, jsonLines, object, play } from '../support/log.js';
import { accessibilityProblems, expectInert, HOSTILE, useBrowser } from './support/browser.js';

const open = useBrowser();
const soon = (probe) => expect.poll(probe, { timeout: 60_000 });

function saved(html) {
  const file = join(tempDir(), 'report.html');
  writeFileSync(file, html);
  return pathToFileURL(file).href;
}

let demo = null;
let scaling = null;
beforeAll(async () => {
  demo = await analyze('demo');
  scaling = demo.incidents.find(({ cause }) => cause === 'autoscaled-replicas');
});

test('filter the demo, open an incident, copy its fix and come back, with the keyboard and no request', async () => {
  const url = saved((await runCli(['analyze', 'demo', '--format', 'html'])).stdout);
  const { page, requests } = await open(url, { permissions: ['clipboard-read', 'clipboard-write'] });
  const rows = page.locator('.listing tbody tr');
  expect(await rows.count()).toBe(new Set(demo.incidents.map(({ groupId }) => groupId)).size);
  expect(await page.locator('.chart canvas').count()).toBe(1);

  await page.keyboard.press('Tab');
  await page.keyboard.type('autoscaled replicas');
  await soon(() => rows.count()).toBe(1);
  const focusIsOnRow = () => page.locator('.row-link:focus').count();
  for (let tabs = 0; tabs < 10 && !(await focusIsOnRow()); tabs++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');

  await page.getByRole('heading', { level: 1, name: scaling.object.name }).waitFor();
  expect(await page.locator('.lane-name').count()).toBe(2);
  const marks = await page.locator('.track .mark').allTextContents();
  expect(marks.length + Number(await page.locator('.break b').textContent())).toBe(scaling.writes);
  expect(marks).toEqual(expect.arrayContaining(['A', 'B']));
  expect(await page.locator('.values pre').allTextContents()).toEqual(scaling.fields[0].values.map(({ text }) => text));

  await page.getByRole('button', { name: 'Copy', exact: true }).first().press('Enter');
  await page.getByText('Copied').waitFor();
  expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
    scaling.fixes[0].steps.find(({ code }) => code).code.text,
  );

  await page.goBack();
  await soon(focusIsOnRow).toBe(1);
  expect(await page.getByRole('searchbox').inputValue()).toBe('autoscaled replicas');
  expect(requests).toEqual([url]);
});

test('every incident of the demo has a link, and fits a phone', async () => {
  const url = saved(renderHtml(demo));
  const { page } = await open(url, { viewport: { width: 360, height: 700 } });
  const width = () => page.evaluate('document.documentElement.scrollWidth');
  expect(await width()).toBe(360);
  for (const { id } of demo.incidents) {
    await page.goto(`${url}#incident=${id}`);
    await page.locator('.heading').getByText(id).waitFor();
    expect(await width(), id).toBe(360);
  }
  await page.goto(`${url}#incident=gone`);
  await page.getByRole('heading', { name: 'No such incident' }).waitFor();
});

test('both themes meet WCAG AA', async () => {
  const url = saved(renderHtml(demo));
  const { page } = await open(url, { colorScheme: 'dark' });
  const backgrounds = new Set();
  for (const _theme of ['dark', 'light']) {
    backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    expect(await accessibilityProblems(page)).toEqual([]);
    await page.locator(`[data-incident="${scaling.id}"]`).click();
    await page.locator('.track').waitFor();
    expect(await accessibilityProblems(page)).toEqual([]);
    await page.getByRole('link', { name: 'All incidents' }).click();
    await page.locator('.listing').waitFor();
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
  }
  expect(backgrounds.size).toBe(2);
});

test('hostile names and values run no script, even without the policy', async () => {
  const target = object('v1', 'ConfigMap', 'shop/settings', { data: {} });
  const events = play((log) =>
    log.every(10, 12, () => {
      for (const side of 'ab')
        log.patch(controller(side, { manager: HOSTILE + side }), target, { data: { [HOSTILE]: side + HOSTILE } });
    }),
  );
  const file = join(tempDir(), 'audit.log');
  writeFileSync(file, jsonLines(events));
  const logged = await analyze(file);
  expect(logged.incidents).toHaveLength(1);
  const incidents = [...logged.incidents, hostileIncident(HOSTILE)];
  const url = saved(renderHtml({ ...logged, incidents }));
  const { page, requests } = await open(url, { bypassCSP: true });
  await expectInert(page);
  for (const { id } of incidents) {
    await page.goto(`${url}#incident=${id}`);
    await page.locator('.heading').getByText(id).waitFor();
    await expectInert(page);
  }
  await page.goto(`${url}#${new URLSearchParams({ namespace: HOSTILE, q: `not${HOSTILE}` })}`);
  await page.getByText('No incident matches').waitFor();
  await expectInert(page);
  expect(requests).toEqual([url]);
});

test('the policy stops a script that got into the file', async () => {
  const { page, errors } = await open(
    saved(renderHtml(report()).replace('<body>', '<body><script>window.ran=1</script>')),
  );
  expect(await page.evaluate('window.ran')).toBeUndefined();
  expect(errors.splice(0)).toEqual([expect.stringContaining('Content Security Policy')]);
});

test('a viewer without scripts still shows the findings', async () => {
  const { page } = await open('data:text/html,<h1>start</h1>', { javaScriptEnabled: false });
  await page.goto(saved(renderHtml(demo)));
  expect(await page.locator('.fallback').innerText()).toContain(scaling.fixes[0].title);
});

test('1,000 incidents, one of 100,000 writes, make pages of bounded size', async () => {
  const huge = incident({ rounds: 50_000, periodSeconds: 0.1, severity: 'critical' });
  const others = Array.from({ length: 999 }, (_, i) =>
    incident({ object: { name: `app-${i}` }, groupId: `g${i}`, rounds: 10 }),
  );
  const { page } = await open(saved(renderHtml(report([huge, ...others]))));
  expect(await page.locator('*').count()).toBeLessThan(2500);
  await page.getByRole('button', { name: 'Next' }).click();
  await page.getByText('Page 2 of 20').waitFor();
  await page.getByLabel('severity').selectOption('critical');
  await page.getByRole('link', { name: 'shop/web' }).click();
  await page.getByText('the first and latest of 100,000 writes').waitFor();
  expect(await page.locator('*').count()).toBeLessThan(1000);
});
