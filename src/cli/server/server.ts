import { realpath } from 'node:fs/promises';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { staysInside } from '../../core/io/paths';
import { readableQuery } from '../../core/remote/url-text';
import type { DiskFile } from '../../platform/node/file';
import { sendFile } from './send-file';
import { SessionSockets } from './socket';
import type { Engine } from './tab-session';

const FILES = 'files/';
const SESSION = 'session';
/** Any port, since `ssh -L` may change it. Any other name is a site that has pointed its DNS at this machine. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const BYTES = 'application/octet-stream';
const PAGE_TYPES = new Map([
  ['.css', 'text/css'],
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript'],
  ['.json', 'application/json'],
  ['.md', 'text/plain; charset=utf-8'],
  ['.png', 'image/png'],
  ['.svg', 'image/svg+xml'],
  ['.wasm', 'application/wasm'],
  ['.webmanifest', 'application/manifest+json'],
  ['.woff2', 'font/woff2'],
]);

export interface Site {
  /** The folder of the built page. */
  page: string;
  engine?: Engine;
  /** Addresses that the page is to fetch for itself. Without these or an engine, the page needs no token. */
  urls?: string[];
  /** Another host than the Hub's own, for those that name a repository. */
  hub?: string;
}

export interface Serving {
  address: string;
  port: number;
  /** As they were at the start. */
  files: DiskFile[];
  close(): void;
}

export async function serve({ page, engine, urls = [], hub }: Site, port: number): Promise<Serving> {
  const listing = engine?.listing;
  const opened = [...(listing ? [FILES] : []), ...urls];
  const query = new URLSearchParams([...opened.map((url) => ['url', url]), ...(hub ? [['hub', hub]] : [])]);
  const base = opened.length > 0 ? `/${randomBytes(16).toString('hex')}/` : '/';

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const refuse = (status: number, why: string): void => {
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${why}\n`);
    };
    response
      .setHeader('cache-control', 'no-cache')
      .setHeader('cross-origin-resource-policy', 'same-origin')
      .setHeader('referrer-policy', 'no-referrer')
      .setHeader('x-content-type-options', 'nosniff');
    if (!LOOPBACK_HOST.test(request.headers.host ?? '')) return refuse(403, 'Use 127.0.0.1 or localhost as the host.');
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      response.setHeader('allow', 'GET, HEAD');
      return refuse(405, 'This server only reads.');
    }
    const [target] = (request.url ?? '').split('?');
    if (!startsWithSecret(target, base)) return refuse(403, 'Use the whole address that tensorglass printed.');
    const path = decoded(target.slice(base.length)) || 'index.html';

    if (listing && path === FILES) {
      const files = (await listing.refresh()).map(({ path, size, etag }) => ({ path, size, etag }));
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ files }));
      return;
    }
    const isShared = path.startsWith(FILES);
    const place = isShared
      ? listing?.fileAt(path.slice(FILES.length))?.place
      : staysInside(path) && (await realpath(join(page, path)).catch(() => undefined));
    // A shared file is never given a type that a browser would run.
    const type = (!isShared && PAGE_TYPES.get(extname(path))) || BYTES;
    if (!place || !(await sendFile(request, response, place, type))) refuse(404, 'There is no such file.');
  };

  const files = (await listing?.refresh()) ?? [];
  const server = createServer((request, response) => {
    answer(request, response).catch(() => (response.headersSent ? response.destroy() : response.writeHead(404).end()));
  });
  const sockets = engine && new SessionSockets(engine);
  server.on('upgrade', (request, stream, head) => {
    const [target, search] = (request.url ?? '').split('?');
    const { host = '', origin } = request.headers;
    // Any site can open a WebSocket to any other, so only the Origin tells that this is our own page.
    const isOurs = LOOPBACK_HOST.test(host) && origin === `http://${host}` && startsWithSecret(target, base);
    if (isOurs && target.slice(base.length) === SESSION && sockets)
      sockets.accept(request, stream, head, new URLSearchParams(search));
    else stream.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const bound = (server.address() as AddressInfo).port;
  return {
    address: `http://127.0.0.1:${bound}${base}${query.size > 0 ? `?${readableQuery(query.toString())}` : ''}`,
    port: bound,
    files,
    close() {
      sockets?.close();
      server.close().closeAllConnections();
    },
  };
}

function startsWithSecret(text: string, secret: string): boolean {
  const [start, wanted] = [Buffer.from(text.slice(0, secret.length)), Buffer.from(secret)];
  return start.length === wanted.length && timingSafeEqual(start, wanted);
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
