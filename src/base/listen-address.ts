import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv4 } from 'node:net';
import * as z from 'zod';
import { UsageError } from './errors.js';

const ADDRESS = /^(?:(?:\[([\da-fA-F:.]+)\]|([\w.-]+)):)?(\d{1,5})$/;

export const ListenAddress = z
  .union([z.string(), z.int()])
  .transform(String)
  .refine(
    (text) => Number(ADDRESS.exec(text)?.[3]) < 65_536,
    'expected HOST:PORT, such as 127.0.0.1:9464 or 0.0.0.0:9464',
  )
  .describe('HOST:PORT. A port alone means loopback.');

function parseAddress(address: string): { host: string; port: number } {
  const [, bracketed, plain, port] = ADDRESS.exec(address) ?? [];
  return { host: bracketed ?? plain ?? '127.0.0.1', port: Number(port) };
}

export function isLoopback(address: string): boolean {
  const { host } = parseAddress(address);
  return host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}

/** Returns the port, which the system chooses if the address says 0. */
export async function listen(server: Server, address: string): Promise<number> {
  try {
    await once(server.listen(parseAddress(address)), 'listening');
  } catch (error) {
    throw new UsageError(`cannot listen on ${address} (${(error as NodeJS.ErrnoException).code})`);
  }
  return (server.address() as AddressInfo).port;
}

/** Serves `fetch` until `close`, which also ends open connections. */
export async function serveHttp(
  fetch: (request: Request) => Response | Promise<Response>,
  address: string,
): Promise<{ port: number; close(): void }> {
  const server = createServer((await import('@hono/node-server')).getRequestListener(fetch));
  return { port: await listen(server, address), close: () => server.close().closeAllConnections() };
}
