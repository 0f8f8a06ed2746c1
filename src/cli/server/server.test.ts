import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { madeCase } from '../../testing/corpus';
import { Listing, sharedFiles } from './listing';
import { serve, type Serving } from './server';

const root = mkdtempSync(join(tmpdir(), 'tensorglass-'));
const at = (path: string) => join(root, path);
afterAll(() => rmSync(root, { recursive: true }));

function write(path: string, content: string | { link: string }) {
  mkdirSync(dirname(at(path)), { recursive: true });
  if (typeof content === 'string') writeFileSync(at(path), content);
  else symlinkSync(content.link, at(path));
}

async function shared(...paths: string[]) {
  const warnings: string[] = [];
  const files = await sharedFiles(paths.map(at), (message) => warnings.push(message));
  return { paths: files.map(({ path }) => path).sort(), warnings };
}

write('secret', 'secret');
write('page/index.html', 'the page');
write('run/digits', '0123456789');
write('run/sub/é #1.html', '<script></script>');
write('run/.git/config', 'secret');
write('run/.env', 'secret');
write('run/out', { link: '../secret' });
write('run/up', { link: '..' });
write('run/latest', { link: 'digits' });

describe('what is shared', () => {
  test('a folder, but no link out of it and nothing hidden', async () => {
    const { paths, warnings } = await shared('run');
    expect(paths).toEqual(['digits', 'latest', 'sub/é #1.html']);
    expect(warnings.join()).toContain('run/out is left out');
  });

  test('one file brings its own siblings, and not the other steps', async () => {
    cpSync(madeCase('tf-v2-training-folder').folder, at('steps'), { recursive: true });
    const own = ['data-00000-of-00001', 'index', 'meta'].map((end) => `model.ckpt-90.${end}`);
    expect((await shared('steps/model.ckpt-90.meta')).paths).toEqual(['checkpoint', ...own]);
  });

  test('a file cannot name a sibling outside its folder', async () => {
    write('sly/model.safetensors.index.json', '{"weight_map": {"a": "../secret", "b": "link.safetensors"}}');
    write('sly/link.safetensors', { link: '../secret' });
    const { paths } = await shared('sly/model.safetensors.index.json', 'run/digits');
    expect(paths).toEqual(['run/digits', 'sly/model.safetensors.index.json']);
  });

  test('a Hugging Face snapshot, as a folder and by one of its links', async () => {
    const names = [1, 2, 3].map((part) => `model-0000${part}-of-00003.gguf`);
    names.forEach((name, index) => {
      cpSync(join(madeCase('gguf-split').folder, name), at(`models--a--b/blobs/${index}`));
      write(`models--a--b/snapshots/abc/${name}`, { link: `../../blobs/${index}` });
    });
    write('models--a--b/snapshots/abc/out', { link: '../../../secret' });
    expect((await shared('models--a--b/snapshots/abc')).paths).toEqual(names);
    expect((await shared(`models--a--b/snapshots/abc/${names[1]}`)).paths).toEqual(names);
  });

  test("a snapshot whose blobs link on to the cache's own, and nowhere else", async () => {
    write('hub/blobs/ab/abcd', 'weights');
    write('hub/token', 'private');
    for (const [name, link] of Object.entries({ weights: '../../blobs/ab/abcd', sly: '../../token' })) {
      write(`hub/models--a--b/blobs/${name}`, { link });
      write(`hub/models--a--b/snapshots/abc/${name}`, { link: `../../blobs/${name}` });
    }
    expect((await shared('hub/models--a--b/snapshots/abc')).paths).toEqual(['weights']);
  });

  test('a path that is not there is named', () => expect(shared('absent')).rejects.toThrow('absent does not exist'));
});

describe('the server', () => {
  let serving: Serving;
  let base: string;
  beforeAll(async () => {
    serving = await serve(
      { page: at('page'), engine: { listing: new Listing(() => sharedFiles([at('run')], () => {})) } },
      0,
    );
    base = new URL(serving.address).pathname;
  });
  afterAll(() => serving.close());

  /** Not `fetch`, which would tidy the path and set the Host itself. */
  async function send(path: string, headers = {}, method = 'GET') {
    const sent = request({ host: '127.0.0.1', port: serving.port, path, headers, method }).end();
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  test.each([
    ['bytes=2-4', 206, '234', 'bytes 2-4/10'],
    ['bytes=7-', 206, '789', 'bytes 7-9/10'],
    ['bytes=-3', 206, '789', 'bytes 7-9/10'],
    ['bytes=-99', 206, '0123456789', 'bytes 0-9/10'],
    ['Bytes=8-99999999999999999999', 206, '89', 'bytes 8-9/10'],
    ['bytes=10-', 416, '', 'bytes */10'],
    ['bytes=9-2', 416, '', 'bytes */10'],
    ['bytes=-0', 416, '', 'bytes */10'],
    ['bytes=0-1,4-5', 200, '0123456789', undefined],
    ['lines=1-2', 200, '0123456789', undefined],
  ])('answers Range: %s', async (range, ...wanted) => {
    const { status, body, headers } = await send(`${base}files/digits`, { range });
    expect([status, body, headers['content-range']]).toEqual(wanted);
  });

  test('honours If-Range, and ignores Range for HEAD', async () => {
    const [path, range] = [`${base}files/digits`, 'bytes=0-0'];
    const { status, headers } = await send(path, { range }, 'HEAD');
    expect([status, headers['content-length']]).toEqual([200, '10']);
    expect((await send(path, { range, 'if-range': headers.etag })).body).toBe('0');
    expect((await send(path, { range, 'if-range': '"old"' })).body).toBe('0123456789');
  });

  test('needs the token, a loopback Host and a method that reads', async () => {
    expect(serving.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/\?url=files\/$/);
    expect((await send(base, { host: 'localhost:9' })).body).toBe('the page');
    for (const path of ['/', '/files/digits', `/${'0'.repeat(32)}/files/digits`])
      expect((await send(path)).status).toBe(403);
    for (const host of ['example.com', '127.0.0.1.example.com']) expect((await send(base, { host })).status).toBe(403);
    for (const method of ['PUT', 'POST', 'DELETE'])
      expect((await send(`${base}files/digits`, {}, method)).status).toBe(405);
  });

  test.each([
    '../secret',
    '..%2Fsecret',
    '%2e%2e%5csecret',
    'files/../secret',
    'files/out',
    'files/up/secret',
    '%00',
    '%',
  ])('has nothing at %s', async (path) => expect((await send(base + path)).status).toBe(404));

  test('serves a shared page as bytes, and to no other origin', async () => {
    const { status, headers } = await send(`${base}files/sub/${encodeURIComponent('é #1.html')}`);
    expect([status, headers['content-type']]).toEqual([200, 'application/octet-stream']);
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  });

  test('does not follow a link that takes the place of a listed folder', async () => {
    write('run/inner/key', 'public');
    write('elsewhere/key', 'secret');
    await send(`${base}files/`);
    expect((await send(`${base}files/inner/key`)).body).toBe('public');
    rmSync(at('run/inner'), { recursive: true });
    write('run/inner', { link: '../elsewhere' });
    expect((await send(`${base}files/inner/key`)).status).toBe(404);
    rmSync(at('run/inner'));
  });

  test('lists a new file, and does not follow a link that takes its place', async () => {
    write('run/new', 'new');
    expect((await send(`${base}files/`)).body).toContain('{"path":"new","size":3,');
    rmSync(at('run/new'));
    write('run/new', { link: '../secret' });
    expect((await send(`${base}files/new`)).status).toBe(404);
  });
});
