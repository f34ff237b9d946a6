import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDatabase } from '../../src/store/database.js';
import { listIncidents, saveIncidents } from '../../src/store/incidents.js';
import { loadMuting } from '../../src/store/muting.js';
import { runCli, startCli, tempDir } from '../support/cli.js';
import { hostileIncident, incident } from '../support/incidents.js';
import { controller, jsonLines, object, play, START } from '../support/log.js';
import { startServe } from '../support/serve.js';
import { accessibilityProblems, expectInert, HOSTILE, useBrowser } from './support/browser.js';

const open = useBrowser();
const soon = (probe) => expect.poll(probe, { timeout: 60_000 });
const read = (db, query) => withDatabase(db, { create: false }, query);

function databaseWith(incidents) {
  const path = join(tempDir(), 'kubeflap.db');
  withDatabase(path, { create: true }, (db) => saveIncidents(db, incidents));
  return path;
}

function fightEndingNow() {
  const target = object('v1', 'ConfigMap', 'shop/newcomer', { data: {} });
  return play((log) => {
    log.wait((Date.now() - START) / 1000 - 60);
    log.every(2, 30, () => {
      log.patch(controller('tuner'), target, { data: { size: 'large' } });
      log.patch(controller('keeper'), target, { data: { size: 'small' } });
    });
  });
}

test('filter the demo, acknowledge, silence, and watch tail find a new fight', async () => {
  const folder = tempDir();
  const [db, log] = [join(folder, 'kubeflap.db'), join(folder, 'audit.log')];
  await runCli(['analyze', 'demo', '--db', db]);
  const scaling = read(db, listIncidents).find(({ cause }) => cause === 'autoscaled-replicas');
  writeFileSync(log, '');
  const tail = startCli(['tail', log, '--db', db, '--from-beginning', '--lateness', '1s', '--cluster', 'live']);
  const { url } = await startServe(db);
  const { page, requests } = await open(url);

  await page.getByRole('searchbox').pressSequentially('autoscaled');
  await soon(() => page.locator('.row-link').count()).toBe(1);
  await page.locator('.row-link').click();
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('status').getByText('Acknowledged').waitFor();
  expect([...read(db, loadMuting).acknowledgements.keys()]).toEqual([scaling.id]);

  await page.getByRole('button', { name: 'Silence…' }).click();
  await page.getByLabel('Why').fill('fix in review');
  expect(await accessibilityProblems(page)).toEqual([]);
  await page.getByLabel('Why').press('Enter');
  await page.getByRole('button', { name: 'End silence' }).waitFor();
  expect(read(db, loadMuting).silences).toMatchObject([
    { comment: 'fix in review', matcher: { name: scaling.object.name } },
  ]);

  await page.getByRole('link', { name: 'All incidents' }).click();
  await soon(() => page.locator('.listing .badge').allTextContents()).toEqual([
    scaling.severity,
    'acknowledged',
    'silenced',
  ]);
  await page.getByRole('button', { name: 'End silence' }).click();
  await soon(() => read(db, loadMuting).silences).toEqual([]);

  await page.getByRole('searchbox').fill('newcomer');
  await page.getByText('No incident matches').waitFor();
  appendFileSync(log, jsonLines(fightEndingNow()));
  await page.getByRole('link', { name: 'shop/newcomer' }).waitFor();
  await soon(() => page.locator('.sources tbody td').allTextContents()).toEqual(expect.arrayContaining(['live', '60']));
  expect(await accessibilityProblems(page)).toEqual([]);

  await page.getByRole('region', { name: 'Write rate' }).getByText('All writes').waitFor();

  tail.child.kill('SIGTERM');
  await page.getByText('No tail has run since').waitFor();
  expect(requests.filter((request) => !request.startsWith(url))).toEqual([]);
});

test('hostile names and values run no script, even without the policy', async () => {
  const { url } = await startServe(databaseWith([hostileIncident(HOSTILE)]));
  const { page } = await open(url, { bypassCSP: true });
  await expectInert(page);
  await page.locator('.row-link').click();
  await page.getByRole('button', { name: 'Silence…' }).click();
  await page.getByLabel('Why').fill(HOSTILE);
  await page.getByLabel('Why').press('Enter');
  await page.getByRole('button', { name: 'End silence' }).waitFor();
  await expectInert(page);
});

test('a link asks for the token first, and the page outlives its server', async () => {
  const web = incident();
  const db = databaseWith([web]);
  const env = { KUBEFLAP_SERVE_TOKEN: 'a-token-for-these-tests' };
  const server = await startServe(db, { env });
  const { page } = await open(`${server.url}#incident=${web.id}`);
  const enter = async (token) => {
    await page.getByLabel('Token').fill(token);
    await page.getByRole('button', { name: 'Sign in' }).click();
  };
  await enter('another-token');
  await page.getByText('That is not the token').waitFor();
  await enter(env.KUBEFLAP_SERVE_TOKEN);
  await page.getByRole('heading', { name: 'shop/web' }).waitFor();

  server.child.kill('SIGTERM');
  await server.done;
  await page.getByText('This page is not updating').waitFor();
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByText('That did not work').waitFor();

  await startServe(db, { env, port: new URL(server.url).port });
  await page.getByText('This page is not updating').waitFor({ state: 'hidden' });
});
