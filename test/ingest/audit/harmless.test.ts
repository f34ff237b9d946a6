import { expect, test } from 'vitest';
import { Redactor } from '../../../src/ingest/audit/redact.js';
import { previewAgainst } from '../../../src/kubernetes/preview.js';

const hashKey = Buffer.from('a key for tests');
const redacted = (body, showValues = false) => new Redactor({ hashKey, showValues }).object(body, false);

test.each([
  { replicas: 3, cpu: '2000m', memory: '1.5Gi', failurePolicy: 'Ignore', maxSurge: '25%', interval: '1h30m0s' },
  { image: 'registry.example.com:5000/shop/web:1.4.2-rc1', images: [`ghcr.io/a/b:3f2a9c1d@sha256:${'0f'.repeat(32)}`] },
  { at: '2026-03-02T09:00:00Z', since: '2026-03-02 09:00:00 +0000 UTC', schedule: '*/5 * * * *' },
  { server: 'https://db.shop.svc:5432', clusterIP: '10.0.12.7', cidr: '10.0.0.0/16', node: 'web-5d9f8c7b6d-x2k4q' },
  {
    labels: { 'app.kubernetes.io/name': 'postgres15', environment: 'prod' },
    kind: 'EC2NodeClass',
    apiVersion: 'a.io/v1beta1',
  },
  { terminationMessagePath: '/dev/termination-log', sessionAffinity: 'None', automountServiceAccountToken: false },
  { env: [{ name: 'S3_BUCKET', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }] },
  { secret: { secretName: 'db-7t8m4f9k2b', defaultMode: 420 }, imagePullSecrets: [{ name: 'registry' }] },
  { tolerations: [{ key: 'node.kubernetes.io/not-ready', operator: 'Exists' }], operations: ['CREATE', 'UPDATE', '*'] },
])('%j stays readable', (body) => {
  expect(redacted(body)).toEqual(body);
});

const NEVER_SHOWN = [
  (word) => ({ environmentVariables: { db: word } }),
  (word) => ({ env_vars: [{ name: 'db', value: word }] }),
  (word) => ({ 'extra-env': [`db=${word}`] }),
  (word) => ({ runtimeEnv: { nested: { db: word } } }),
  (word) => ({ settings: [`DB_URL=${word}`] }),
  (word) => ({ data: { DATABASE: word } }),
  (word) => ({ data: { 'app.conf': `A=1\nexport DB=${word}\n` } }),
  (word) => ({ parameters: [{ name: 'db', value: word }] }),
  (word) => ({ db: { name: 'login', value: word } }),
  (word) => ({ credentials: { admin: word } }),
  (word) => ({ smtp: { pwd: word } }),
  (word) => ({ httpHeaders: [{ name: 'X-Id', value: word }] }),
  (word) => ({ args: ['--password', word] }),
  (word) => ({ manifest: `kind: Secret\ndata:\n  a: ${word}` }),
];
const SHOWN_ON_REQUEST = [
  (word) => ({ command: ['mysql', `-p${word}`] }),
  (word) => ({ command: ['redis-cli', '-a', word] }),
  (word) => ({ url: `https://hooks.example.com/${word}` }),
  (word) => ({ user: `admin:${word}` }),
  (word) => ({ note: `it is ${word}` }),
  (word) => ({ mode: `${word}2026` }),
];

test.each([
  ...NEVER_SHOWN.map((make) => [make('sesame'), false]),
  ...SHOWN_ON_REQUEST.map((make) => [make('sesame'), true]),
])('even a plain word is sealed in %j; --show-values shows it: %s', (body, isShown) => {
  const shows = (showValues) => JSON.stringify(redacted(body, showValues)).includes('sesame');
  expect([shows(false), shows(true)]).toEqual([false, isShown]);
});

test.each([
  ['a: 1\nb: x\nc: 3', 'a: 1\nb: y\nc: 3', '14 characters; line 2 differs'],
  ['a\nb\nc\nd', 'a\nx\ny\nd', '7 characters; lines 2 to 3 differ'],
  ['a: 1\nb: 2', 'b: 2\na: 1', '9 characters; only the order differs'],
  ['{"a":1,"b":[2,3]}', '{"b":[3,2],"a":1}', '17 characters; only the order differs'],
  ['synced at 2026-03-02T09:00:00Z', 'synced at 2026-03-02T09:00:05Z', '30 characters; only a time differs'],
  ['copied 37 of 400', 'copied 138 of 400', '16 characters; only numbers differ'],
  ['one thing', 'and another', '9 characters'],
])('of %j against %j it says: %s', (one, other, said) => {
  const { a, b } = redacted({ a: one, b: other });
  expect(previewAgainst(a, b)).toBe(`(redacted, ${said})`);
});
