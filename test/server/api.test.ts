import { expect, test } from 'vitest';
import { Report } from '../../src/model/report.js';
import { saveIncidents } from '../../src/store/incidents.js';
import { loadMuting } from '../../src/store/muting.js';
import { aggregatedRoles, incident } from '../support/incidents.js';
import { serving } from './support.js';

const web = incident();
const names = ({ incidents }) => incidents.map(({ object }) => object.name);

test('the list is a report, newest first', async () => {
  const { call } = serving([web, incident({ object: { name: 'api' }, start: 60 })]);
  const { body } = await call('GET', 'incidents');
  expect(names(Report.parse(body))).toEqual(['api', 'web']);
  expect(body).toMatchObject({ total: 2, next: null });
});

test('paging gives each incident once, although new ones arrive and old ones get worse', async () => {
  const roles = aggregatedRoles(7);
  const { call, writer } = serving(roles);
  const seen = [];
  let cursor = '';
  do {
    const { body } = await call('GET', `incidents?limit=3${cursor && `&cursor=${cursor}`}`);
    seen.push(...body.incidents.map(({ id }) => id));
    cursor = body.next;
    const arrival = incident({ object: { name: `new-${seen.length}` }, start: 60 });
    saveIncidents(writer, [arrival, { ...roles[seen.length % 7], severity: 'critical' }]);
  } while (cursor);
  expect(seen.toSorted()).toEqual(roles.map(({ id }) => id).toSorted());
  expect((await call('GET', 'incidents')).body.total).toBe(10);
});

test.each([
  ['namespace=shop', ['web']],
  ['namespace=', ['team-1-view']],
  ['cluster=PROD&severity=critical', ['team-1-view']],
  ['q=ARGO+replicas', ['web']],
  ['q=argo+rules', []],
  [`groupId=${web.groupId}`, ['web']],
  ['status=resolved', []],
])('the filter %s', async (query, expected) => {
  const { call } = serving([web, ...aggregatedRoles(1, { severity: 'critical' })]);
  expect(names((await call('GET', `incidents?${query}`)).body)).toEqual(expected);
});

test('an acknowledgement reaches the process that alerts, and can be taken back', async () => {
  const { call, writer } = serving([web]);
  const route = `incidents/${web.id}/acknowledgement`;
  expect((await call('PUT', route, { comment: 'mine' })).status).toBe(200);
  expect(loadMuting(writer).acknowledgements.get(web.id)).toMatchObject({ comment: 'mine' });
  expect((await call('GET', `incidents/${web.id}`)).body).toMatchObject({
    incident: web,
    acknowledgement: { comment: 'mine' },
  });
  expect((await call('DELETE', route)).status).toBe(204);
  expect((await call('GET', `incidents/${web.id}`)).body.acknowledgement).toBeNull();
});

test('a silence applies to the incidents it matches until it is ended', async () => {
  const [role] = aggregatedRoles(1);
  const { call } = serving([web, role]);
  const { status, body } = await call('POST', 'silences', { matcher: { namespace: 'sh*' }, durationSeconds: 3600 });
  expect(status).toBe(201);
  expect((Date.parse(body.expiresAt) - Date.parse(body.createdAt)) / 60_000).toBeCloseTo(60, 0);
  expect((await call('GET', `incidents/${web.id}`)).body.silences).toEqual([body]);
  expect((await call('GET', `incidents/${role.id}`)).body.silences).toEqual([]);
  await call('DELETE', `silences/${body.id}`);
  expect((await call('GET', 'silences')).body).toEqual({ silences: [] });
});

test.each([
  ['GET', 'incidents?limit=501', undefined, 400, 'limit'],
  ['GET', 'incidents?severity=high', undefined, 400, 'critical'],
  ['GET', 'incidents?namespce=shop', undefined, 400, 'namespce'],
  ['GET', 'incidents?cursor=2', undefined, 400, 'earlier page'],
  ['GET', 'incidents/nope', undefined, 404, 'no such incident'],
  ['PUT', `incidents/${web.id.slice(0, 4)}/acknowledgement`, undefined, 404, 'no such incident'],
  ['POST', 'silences', { matcher: {}, durationSeconds: 60 }, 400, 'needs a matcher'],
  ['POST', 'silences', { matcher: { name: 'a' }, durationSeconds: 1e15 }, 400, 'durationSeconds'],
  ['POST', 'silences', { comment: 'x'.repeat(70_000) }, 413, 'larger than'],
  ['DELETE', 'silences/nope', undefined, 404, 'no such silence'],
  ['GET', 'nothing', undefined, 404, 'no such route'],
])('%s %s is refused with a reason (%#)', async (method, route, sent, status, reason) => {
  expect(await serving([web]).call(method, route, sent)).toEqual({
    status,
    body: { error: expect.stringContaining(reason) },
  });
});

test('a body that is not JSON is refused', async () => {
  const response = await serving().app.request('/api/v1/silences', { method: 'POST', body: 'name=web' });
  expect([response.status, await response.json()]).toEqual([400, { error: 'the body is not JSON' }]);
});

test('a failure is logged, and its details stay on the server', async () => {
  const { call, writer, failures } = serving();
  writer.exec('DROP TABLE sources');
  expect(await call('GET', 'sources')).toEqual({ status: 500, body: { error: expect.stringContaining('log') } });
  expect(failures).toHaveLength(1);
});
