// A server of files on another origin than the page's, which misbehaves on request.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sendFile } from '../cli/server/send-file';

export interface FileHost {
  /** With its final slash. */
  url: string;
  requests: { url: string; range?: string }[];
  /** Sees each request first, and returns true if it has answered. It may also alter the request or the headers. */
  meddle?: (request: IncomingMessage, response: ServerResponse) => unknown;
  /** The bytes that all the ranges so far have asked for. */
  asked(): number;
  close(): void;
}

export async function hostFiles(folder: string): Promise<FileHost> {
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    host.requests.push({ url: request.url ?? '', range: request.headers.range });
    response.setHeader('access-control-allow-origin', '*').setHeader('access-control-expose-headers', '*');
    if (host.meddle?.(request, response) === true) return;
    const path = decodeURIComponent(new URL(request.url ?? '', host.url).pathname);
    if (!(await sendFile(request, response, join(folder, path), 'application/octet-stream'))) {
      response.writeHead(404).end();
    }
  };
  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host: FileHost = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    requests: [],
    asked: () =>
      host.requests.reduce((sum, { range = '' }) => {
        const [first, last] = range.match(/\d+/g)?.map(Number) ?? [0, Infinity];
        return sum + last - first + 1;
      }, 0),
    close: () => server.close().closeAllConnections(),
  };
  return host;
}
