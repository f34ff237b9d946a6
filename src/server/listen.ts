import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { listen } from '../base/listen-address.js';
import { addressOf } from './access.js';

export interface Listener {
  url: string;
  close(): Promise<void>;
}

export async function startServer(app: Hono, host: string, port: number): Promise<Listener> {
  const server = createServer(getRequestListener(app.fetch));
  const bound = await listen(server, addressOf(host, port));
  return {
    url: `http://${addressOf(host, bound)}/`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
