// Keeps one whole version of the page, and answers for its files and nothing else. It never skips waiting: a new
// version takes over once the old one's tabs are closed, so that a running job still finds the code it has yet to load.

interface Lifecycle {
  waitUntil(work: Promise<unknown>): void;
}

// TypeScript's service worker types cannot be loaded beside the DOM's.
declare const self: {
  /** The build fills this in. */
  BUILT_FILES: { url: string; revision: string | null }[];
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  addEventListener(type: 'install' | 'activate', listener: (event: Lifecycle) => void): void;
  addEventListener(
    type: 'fetch',
    listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void,
  ): void;
};

const built = self.BUILT_FILES;
const { scope } = self.registration;
const urls = new Set(built.map(({ url }) => new URL(url, scope).href));
/** Other sites on the same origin have caches too. */
const prefix = `tensorglass ${scope} `;
const cacheName = crypto.subtle
  .digest('SHA-256', new TextEncoder().encode(JSON.stringify(built)))
  .then((digest) => prefix + new DataView(digest).getBigUint64(0).toString(16));

/** All of it or nothing. A file with no revision has a hash in its name, so the browser's own copy will do. */
async function store(): Promise<void> {
  const cache = await caches.open(await cacheName);
  await cache.addAll(built.map(({ url, revision }) => new Request(url, { cache: revision ? 'no-cache' : 'default' })));
}

async function takeOver(): Promise<void> {
  const current = await cacheName;
  for (const name of await caches.keys()) if (name.startsWith(prefix) && name !== current) await caches.delete(name);
  await self.clients.claim();
}

async function answer(request: Request, url: string): Promise<Response> {
  const stored = await caches.match(url, { cacheName: await cacheName, ignoreVary: true });
  if (!stored) return fetch(request);
  // Some hosts redirect index.html to its folder, and a browser refuses such an answer for a page.
  return stored.redirected ? new Response(stored.body, stored) : stored;
}

self.addEventListener('install', (event) => event.waitUntil(store()));
self.addEventListener('activate', (event) => event.waitUntil(takeOver()));
self.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.method !== 'GET' || request.headers.has('range')) return;
  const { origin, pathname } = new URL(request.url);
  const path = origin + pathname;
  const url = path === scope ? `${scope}index.html` : path;
  if (urls.has(url)) event.respondWith(answer(request, url));
});

// oxlint-disable-next-line unicorn/require-module-specifiers -- As a module, it may declare its own `self`.
export {};
