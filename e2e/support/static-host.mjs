// A plain static host with no special headers, as GitHub Pages is. Usage: static-host.mjs FOLDER PORT BASE
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = new Map([
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.json', 'application/json'],
  ['.webmanifest', 'application/manifest+json'],
  ['.woff2', 'font/woff2'],
  ['.png', 'image/png'],
  ['.svg', 'image/svg+xml'],
  ['.wasm', 'application/wasm'],
]);

const [folder, port, base] = process.argv.slice(2);

async function answer(request, response) {
  const { pathname } = new URL(request.url, 'http://127.0.0.1');
  const path = join(folder, pathname.slice(base.length) || 'index.html');
  try {
    if (!pathname.startsWith(base)) throw new Error('Outside the site');
    const body = await readFile(path);
    response.writeHead(200, { 'content-type': TYPES.get(extname(path)) ?? 'application/octet-stream' }).end(body);
  } catch {
    response.writeHead(404).end();
  }
}

createServer((request, response) => void answer(request, response)).listen(Number(port), '127.0.0.1');
