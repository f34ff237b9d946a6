// A loopback HTTP server that stands in for whatever receives alerts.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  json: ReturnType<typeof JSON.parse>;
  at: number;
}

/** A status, or a function that answers, or fails to. */
type Answer = number | ((response: ServerResponse) => void);

export const hang: Answer = () => {};

/** Gives `answers` in turn, and then `otherwise`, which a test may change. */
export async function startReceiver(answers: Answer[] = [], otherwise: Answer = 200) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const answer = answers[requests.length] ?? receiver.otherwise;
    requests.push({ path: request.url ?? '', headers: request.headers, body, json: JSON.parse(body), at: Date.now() });
    if (typeof answer === 'number') response.writeHead(answer).end();
    else answer(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    otherwise,
    close,
    types: () => requests.map(({ json }) => json.type),
    received: (count: number) => vi.waitUntil(() => requests.length >= count, { timeout: 60_000, interval: 20 }),
  };
  return receiver;
}
