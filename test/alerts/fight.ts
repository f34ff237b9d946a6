import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/cli.js';
import { controller, Log, object } from '../support/log.js';

export const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** Adds two operators taking turns with a Secret's password. */
export function playFight(log: Log) {
  const secret = object('v1', 'Secret', 'shop/login', { data: { password: 'first' } });
  log.create(controller('left'), secret);
  log.every(10, 8, () => {
    log.patch(controller('left'), secret, { data: { password: 'hunter2-left' } });
    log.wait(1);
    log.patch(controller('right'), secret, { data: { password: 'hunter2-right' } });
  });
  log.idle(10);
  return log;
}

export const fightLog = () => jsonLines(playFight(new Log()).events);

export function folderWith(files: Record<string, string>) {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** A pipeline that follows audit.log and holds nothing back. */
export function pipeline(receivers: object[], source = {}) {
  const sources = [{ type: 'file', path: 'audit.log', latenessSeconds: 0, ...source }];
  return JSON.stringify({ sources, alerts: { groupWaitSeconds: 0, resolveAfterSeconds: 0, receivers } });
}
