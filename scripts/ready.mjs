// Lets `npm run demo` and `npm test` work on a fresh clone. `npm ci` builds through the prepare script.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const installed = existsSync('node_modules/.package-lock.json');
execSync(installed ? 'npm run --silent build' : 'npm ci --include=dev --no-audit --no-fund', { stdio: 'inherit' });
