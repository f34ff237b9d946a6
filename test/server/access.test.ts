import { expect, test } from 'vitest';
import { checkAccess } from '../../src/server/access.js';
import { loadMuting } from '../../src/store/muting.js';
import { incident } from '../support/incidents.js';
import { serving } from './support.js';

const TOKEN = 'a-token-for-these-tests';

test.each(['127.0.0.1', '127.8.0.1', '::1', 'localhost'])('%s needs no token', (host) => {
  expect(() => checkAccess({ host, allowedHosts: [] })).not.toThrow();
});

test.each(['0.0.0.0', '::', '192.0.2.1', '127.0.0.1.example', '0'])('%s needs a token', (host) => {
  expect(() => checkAccess({ host, allowedHosts: [] })).toThrow('without a token');
  expect(() => checkAccess({ host, allowedHosts: [], token: TOKEN })).not.toThrow();
});

test.each(['', 'short', 'long enough, but with spaces'])('"%s" is no token', (token) => {
  expect(() => checkAccess({ host: '127.0.0.1', allowedHosts: [], token })).toThrow('16 or more');
});

test('with a token, only the empty page is public', async () => {
  const { app } = serving([incident()], { token: TOKEN });
  const open = ['/', '/dashboard.js', '/style.css', '/icon.svg'];
  const routes = app.routes.filter(({ method }) => method !== 'ALL');
  expect(routes.length).toBeGreaterThan(open.length);
  for (const { method, path } of routes) {
    const statusWith = async (headers) => (await app.request(path, { method, headers })).status;
    expect(await statusWith({}), path).toBe(open.includes(path) ? 200 : 401);
    expect(await statusWith({ Authorization: `Bearer ${TOKEN}x` }), path).toBe(open.includes(path) ? 200 : 401);
    expect(await statusWith({ Authorization: `Bearer ${TOKEN}` }), path).not.toBe(401);
  }
});

// These requests are handed to the app in memory; no name is looked up.
test.each([
  ['localhost:8484', undefined, 200],
  ['[::1]:9000', 'http://[::1]:9000', 200],
  ['flap.example', 'https://flap.example', 200],
  ['127.0.0.1:8484', 'https://flap.example', 200],
  ['rebound.example:8484', undefined, 403],
  ['rebound.example:8484', 'http://rebound.example:8484', 403],
  ['localhost:8484', 'http://localhost:3000', 403],
  ['flap.example', 'https://flap.example:8443', 403],
  ['localhost:8484', 'https://other.example', 403],
  ['localhost:8484', 'null', 403],
])('Host %s with Origin %s gets %i', async (host, origin, status) => {
  const target = incident();
  const { app, writer } = serving([target], { allowedHosts: ['flap.example'] });
  const url = `http://${host}/api/v1/incidents/${target.id}/acknowledgement`;
  expect((await app.request(url, { method: 'PUT', headers: origin ? { origin } : {} })).status).toBe(status);
  expect(loadMuting(writer).acknowledgements.has(target.id)).toBe(status === 200);
});

test.each(['/', '/view', '/missing'])('%s comes with a strict policy and is not cached', async (path) => {
  const { headers } = await serving().app.request(path);
  const policy = headers.get('content-security-policy');
  expect(policy).toMatch(/default-src 'none'.*script-src 'self'.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|\*/);
  expect(headers.get('cache-control')).toBe('no-store');
});
