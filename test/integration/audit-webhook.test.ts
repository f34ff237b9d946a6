import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { tempDir } from '../support/cli.js';
import { batchIncidents, tailProject } from '../support/tail.js';
import { makeCertificates } from './support/certificates.js';
import { startControlPlane } from './support/control-plane.js';
import { freePort } from './support/processes.js';

test('a real API server posts a fight over mutual TLS, across a crash of the receiver', async () => {
  const { ca, server, client } = await makeCertificates(tempDir());
  const port = await freePort();
  const tls = { cert: { file: server.cert }, key: { file: server.key }, clientCa: { file: ca } };
  const source = {
    type: 'audit-webhook',
    listen: `127.0.0.1:${port}`,
    token: { env: 'TOKEN' },
    tls,
    latenessSeconds: 600,
  };
  const project = tailProject({ sources: [source] }, { TOKEN: 'test-token' });
  const first = project.start();
  await first.logged('receiving audit events');

  const withoutCertificate = new Promise((resolve, reject) =>
    request({ host: '127.0.0.1', port, method: 'POST', ca: readFileSync(ca) }, resolve)
      .on('error', reject)
      .end('{}'),
  );
  await expect(withoutCertificate).rejects.toThrow();

  const user = { token: 'test-token', 'client-certificate': client.cert, 'client-key': client.key };
  writeFileSync(
    project.path('webhook.conf'),
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'kubeflap',
      contexts: [{ name: 'kubeflap', context: { cluster: 'kubeflap', user: 'kubeflap' } }],
      clusters: [{ name: 'kubeflap', cluster: { server: `https://127.0.0.1:${port}/`, 'certificate-authority': ca } }],
      users: [{ name: 'kubeflap', user }],
    }),
  );
  const plane = await startControlPlane({
    auditRules: [
      {
        level: 'RequestResponse',
        namespaces: ['default'],
        resources: [{ resources: ['configmaps'] }],
        verbs: ['create', 'patch'],
        omitStages: ['RequestReceived'],
      },
    ],
    apiServerFlags: [
      `--audit-webhook-config-file=${project.path('webhook.conf')}`,
      '--audit-webhook-batch-max-wait=200ms',
      '--audit-webhook-initial-backoff=5s',
    ],
  });
  onTestFinished(() => plane.stop());
  const round = async () => {
    for (const manager of ['left', 'right']) {
      await plane.kubectl([
        'patch',
        'configmap',
        'prize',
        `--field-manager=${manager}`,
        '-p',
        JSON.stringify({ data: { owner: manager } }),
      ]);
    }
  };

  await plane.kubectl(['create', 'configmap', 'prize']);
  for (let i = 0; i < 3; i++) await round();
  await first.hasRead(7);
  await first.stop('SIGKILL');
  // The API server tries this round's batch again.
  await round();
  const second = project.start();
  for (let i = 0; i < 2; i++) await round();
  await second.hasRead(13);
  expect((await second.stop()).code).toBe(0);

  // All of it is still waiting for its turn. A shorter lateness lets it through.
  writeFileSync(project.path('pipeline.yaml'), JSON.stringify({ sources: [{ ...source, latenessSeconds: 0 }] }));
  const third = project.start();
  const logged = readFileSync(plane.auditLog, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const expected = await batchIncidents(logged);
  await third.waitFor(() => project.incidents()[0]?.lastSeen === expected[0].lastSeen);
  expect(project.incidents()[0].evidence).toEqual(expected[0].evidence);
  expect(project.incidents()).toMatchObject([
    { kind: 'ping-pong', object: { name: 'prize' }, fields: [{ path: '.data.owner' }], actors: [{}, {}] },
  ]);
});
