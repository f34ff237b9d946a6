// No container engine is needed, so no image is built: these check what can be checked without one.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { tailSettings } from '../../src/cli/tail-settings.js';
import { programFolder } from './support/conda.js';
import { startControlPlane } from './support/control-plane.js';
import { run } from './support/processes.js';

test('Docker Compose accepts docker-compose.yml', async () => {
  const bin = await programFolder('compose', ['docker-compose'], ['docker-compose']);
  const { services } = JSON.parse(await run(join(bin, 'docker-compose'), ['config', '--format', 'json']));
  expect(Object.keys(services)).toEqual(['kafka', 'kubeflap', 'publish-demo']);
  expect(services.kubeflap.ports).toMatchObject([{ host_ip: '127.0.0.1' }]);

  const withFleet = await run(join(bin, 'docker-compose'), ['--profile', 'fleet', 'config', '--format', 'json']);
  for (const role of ['reader', 'detector', 'collector']) {
    const { command, volumes } = JSON.parse(withFleet).services[role];
    const { source, target } = volumes.find(({ type }) => type === 'bind');
    const pipeline = command[command.indexOf('--pipeline') + 1].replace(target, source);
    expect(tailSettings([], { pipeline }).fleet).toMatchObject({ role, brokers: ['kafka:9092'] });
  }
});

test('an API server accepts the manifest under the restricted Pod Security level, and tail its pipeline', async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const manifest = readFileSync('deploy/kubernetes.yaml', 'utf8');
  await plane.kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/warn=restricted']);
  const created = await plane.kubectl(['apply', '--validate=strict', '--warnings-as-errors', '-f', '-'], manifest);
  expect(created).toContain('statefulset.apps/kubeflap created');

  const { data } = parseAllDocuments(manifest)
    .map((document) => document.toJS())
    .find(({ kind }) => kind === 'ConfigMap');
  const pipeline = join(plane.folder, 'pipeline.yaml');
  writeFileSync(pipeline, data['pipeline.yaml']);
  expect(tailSettings([], { pipeline })).toMatchObject({ listen: '0.0.0.0:9464', sources: [{ type: 'eks' }] });
});
