// A local server that answers as the Hugging Face Hub's clients expect, with a second one for its signed addresses.
import { readdirSync, statSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join, posix, sep } from 'node:path';
import { hostFiles } from './file-host';

export const COMMIT = 'c0ffee'.padEnd(40, '0');
export const TOKEN = 'hf_letMeIn';
const ROUTE =
  /^(?:\/api\/(?<kind>\w+)|(?:\/(?<prefix>datasets))?)\/(?<name>[^/]+\/[^/]+)\/(?<verb>revision|tree|resolve)\/(?<revision>[^/]+)\/?(?<path>.*)$/;
const EXPOSED = 'X-Repo-Commit, X-Error-Code, X-Error-Message, ETag, Link, Accept-Ranges, Content-Range';
const MAX_GIT_BYTES = 10_000;

export type HubHost = Awaited<ReturnType<typeof hostHub>>;

/** Serves a folder as the model `acme/model` and the dataset `acme/data`. Its settings may be changed at any time. */
export async function hostHub(folder: string) {
  const [site, storage] = [await hostFiles(folder), await hostFiles(folder)];
  const hub = {
    url: site.url.slice(0, -1),
    site,
    storage,
    access: 'public' as 'public' | 'gated' | 'private',
    pageSize: 1000,
    /** The SHA-256 that the listing gives, by path. */
    digests: {} as Record<string, string>,
    /** Raising it makes every signed address expire. */
    epoch: 0,
    rangeBound: false,
    /** How many of the next requests for a file get 429. */
    limited: 0,
    /** The tokens that reached the storage. */
    leaked: [] as string[],
    close: () => [site, storage].forEach((host) => host.close()),
  };
  const signature = ({ headers }: IncomingMessage) => `${hub.epoch}${hub.rangeBound ? headers.range : ''}`;

  const answer = (request: IncomingMessage, response: ServerResponse): unknown => {
    const url = new URL(request.url ?? '', site.url);
    response.setHeader('access-control-expose-headers', EXPOSED);
    const refuse = (status: number, code: string, message = '') =>
      response.writeHead(status, { 'x-error-code': code, 'x-error-message': message }).end();
    const route = ROUTE.exec(url.pathname)?.groups;
    if (!route) return response.writeHead(404).end();
    const [revision, path] = [route.revision, route.path].map(decodeURIComponent);
    const { authorization } = request.headers;
    const isLetIn = authorization === `Bearer ${TOKEN}`;
    if (authorization && !authorization.startsWith('Bearer hf_'))
      return refuse(401, '', 'Invalid credentials in Authorization header');
    const exists = route.name === ((route.kind ?? route.prefix) === 'datasets' ? 'acme/data' : 'acme/model');
    if (!exists || (hub.access === 'private' && !isLetIn))
      return authorization ? refuse(404, 'RepoNotFound') : refuse(401, '', 'Invalid username or password.');
    if (!['main', 'refs/pr/1', COMMIT].includes(revision)) return refuse(404, 'RevisionNotFound');
    if (route.verb === 'revision') return response.end(JSON.stringify({ sha: COMMIT }));

    const stats = statSync(join(folder, path), { throwIfNoEntry: false });
    if (stats?.isDirectory() !== (route.verb === 'tree')) return refuse(404, 'EntryNotFound');
    if (route.verb === 'tree') return sendTree(url, path, response);
    if (hub.access === 'gated' && !isLetIn) return refuse(authorization ? 403 : 401, 'GatedRepo');
    if (hub.limited > 0 && hub.limited--) return response.writeHead(429, { ratelimit: '"resolvers";r=0;t=2' }).end();
    if (stats.size > MAX_GIT_BYTES) {
      const location = `${storage.url}${route.path}?signature=${encodeURIComponent(signature(request))}`;
      return response.writeHead(302, { location, 'x-repo-commit': COMMIT }).end();
    }
    if (!url.searchParams.has('cached')) return response.writeHead(307, { location: `${url.pathname}?cached` }).end();
    request.url = `/${route.path}`;
    return undefined;
  };

  const sendTree = (url: URL, path: string, response: ServerResponse) => {
    const recursive = url.searchParams.get('recursive') === 'true';
    const entries = readdirSync(join(folder, path), { recursive, encoding: 'utf8' }).map((name) => {
      const stats = statSync(join(folder, path, name));
      const type = stats.isFile() ? 'file' : 'directory';
      const own = posix.join(path, ...name.split(sep));
      const lfs = own in hub.digests ? { oid: hub.digests[own] } : undefined;
      return { type, path: own, size: stats.isFile() ? stats.size : 0, oid: 'x', lfs };
    });
    const start = Number(url.searchParams.get('cursor'));
    url.searchParams.set('cursor', String(start + hub.pageSize));
    if (start + hub.pageSize < entries.length) response.setHeader('link', `<${url.href}>; rel="next"`);
    return response.end(JSON.stringify(entries.slice(start, start + hub.pageSize)));
  };

  site.meddle = (request, response) => allowPreflight(request, response) || Boolean(answer(request, response));
  storage.meddle = (request, response) => {
    if (allowPreflight(request, response)) return true;
    if (request.headers.authorization) hub.leaked.push(request.headers.authorization);
    const isSigned = new URL(request.url ?? '', storage.url).searchParams.get('signature') === signature(request);
    return !isSigned && Boolean(response.writeHead(403).end());
  };
  return hub;
}

function allowPreflight({ method }: IncomingMessage, response: ServerResponse): boolean {
  if (method === 'OPTIONS') response.writeHead(204, { 'access-control-allow-headers': 'authorization, range' }).end();
  return method === 'OPTIONS';
}
