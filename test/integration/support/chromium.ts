import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const NO_TRAFFIC_OF_ITS_OWN = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchChromium() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`None of ${NAMES.join(', ')} is on PATH. On Debian: apt-get install chromium`);
  return chromium.launch({ executablePath, args: NO_TRAFFIC_OF_ITS_OWN });
}
