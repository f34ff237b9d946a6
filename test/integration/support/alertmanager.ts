import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir } from '../../support/cli.js';
import { freePort, startService } from './processes.js';

function program() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => [join(folder, 'alertmanager'), join(folder, 'prometheus-alertmanager')])
    .find((path) => existsSync(path));
  if (!found) throw new Error('Put alertmanager on PATH; on Debian, scripts/install-alertmanager.sh does');
  return found;
}

/** An Alertmanager on loopback, without gossip, that passes every change on to `webhookUrl` within a second. */
export async function startAlertmanager(webhookUrl: string) {
  const dir = tempDir();
  const config = {
    route: { receiver: 'test', group_by: ['...'], group_wait: '0s', group_interval: '1s' },
    receivers: [{ name: 'test', webhook_configs: [{ url: webhookUrl, send_resolved: true }] }],
  };
  writeFileSync(join(dir, 'config.yml'), JSON.stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const service = startService(program(), [
    `--config.file=${join(dir, 'config.yml')}`,
    `--storage.path=${dir}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  onTestFinished(() => service.stop());
  const url = `http://${address}`;
  await service.waitUntil('Alertmanager is ready', async () => (await fetch(`${url}/-/ready`)).ok);
  return { url, active: async () => (await fetch(`${url}/api/v2/alerts`)).json() };
}
