import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Logger } from 'pino';
import { MINUTE } from '../../time.js';
import { listen } from '../listen-address.js';
import { metricsOf, type Observed } from './metrics.js';

const STUCK_AFTER = 2 * MINUTE;

/** Serves the probes and metrics, and returns the way to stop. */
export async function serveOperations(address: string, observed: Observed, log: Logger): Promise<() => void> {
  const { state } = observed;
  const metrics = metricsOf(observed);
  const app = new Hono()
    // A broken source does not fail this one: a restart would not mend it.
    .get('/healthz', (c) => (Date.now() - state.savedAt < STUCK_AFTER ? c.text('ok\n') : c.text('not saving\n', 503)))
    // Nor does silence fail this one: an API server cannot post to a pod that is not ready.
    .get('/readyz', (c) => {
      const unready = state.sources.filter(({ monitor }) => !monitor.isReady).map(({ source }) => source.name);
      return unready.length === 0 ? c.text('ok\n') : c.text(`not connected: ${unready.join(', ')}\n`, 503);
    })
    .get('/metrics', async (c) => c.text(await metrics.metrics(), 200, { 'Content-Type': metrics.contentType }));
  const server = createServer(getRequestListener(app.fetch));
  log.info({ port: await listen(server, address) }, 'serving /healthz, /readyz and /metrics');
  return () => server.close().closeAllConnections();
}
