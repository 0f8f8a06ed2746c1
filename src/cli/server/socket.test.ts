import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode, encode } from 'cborg/extended';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { NO_THREADS } from '../../platform/platform';
import { lampList } from '../../testing/built-files';
import { Listing, sharedFiles } from './listing';
import { memoryScans } from './memory-scans';
import { serve } from './server';

const root = mkdtempSync(join(tmpdir(), 'tensorglass-'));
for (const folder of ['shared', 'private']) {
  mkdirSync(join(root, folder));
  for (const [name, content] of Object.entries(lampList({ [folder]: [1] })))
    writeFileSync(join(root, folder, name), content);
}
const listing = new Listing(() => sharedFiles([join(root, 'shared')], () => {}));
const serving = await serve({ page: root, engine: { listing, threads: NO_THREADS, scans: memoryScans(undefined) } }, 0);
const { origin, pathname } = new URL(serving.address);
afterAll(() => {
  serving.close();
  rmSync(root, { recursive: true });
});

async function connected(path = `${pathname}session`, options: object = { origin }) {
  const socket = new WebSocket(origin.replace('http', 'ws') + path, options);
  await once(socket, 'open');
  const call = async (method, ...args) => {
    socket.send(encode(['call', 1, method, args]));
    for (;;) {
      const [kind, , result] = decode((await once(socket, 'message'))[0]);
      if (kind === 'result') return result;
    }
  };
  return { socket, call };
}

const SHARED = [{ path: 'list' }, { path: 'list.data' }];
const PRIVATE = SHARED.map(({ path }) => ({ path, place: join(root, 'private', path), size: 200 }));

test.each([
  ['no token', '/session', { origin }],
  ['another token', `/${'0'.repeat(32)}/session`, { origin }],
  ['no Origin', undefined, {}],
  ['another Origin', undefined, { origin: 'https://example.com' }],
  ['another port as its Origin', undefined, { origin: 'http://127.0.0.1:1' }],
  ['a Host that is not loopback', undefined, { origin: 'http://example.com', headers: { host: 'example.com' } }],
])('a socket with %s is refused', (_, path, options) => expect(connected(path, options)).rejects.toThrow('403'));

test('a file is named by its path among the shared ones, and in no other way', async () => {
  const { call } = await connected();
  expect((await call('open', PRIVATE)).value.checkpoint.tensors).toBe(1);
  expect(await call('findTensor', 'shared')).toEqual({ value: 0 });
  expect((await call('open', [{ path: '../private/list' }])).value.checkpoint).toBeUndefined();
  await call('open', SHARED);
  const remote = [{ path: 'x', file: { url: serving.address, size: 9 } }];
  for (const [method, refs] of [
    ['compareWith', PRIVATE],
    ['needsMoreFiles', PRIVATE],
    ['compareWith', remote],
    ['locate', [join(root, 'private')]],
  ]) {
    expect((await call(method, refs)).problem.message).toContain('only the paths that it was given');
  }
});

test.each(['out', join(root, 'elsewhere')])('nothing is written to %s without --out', async (target) => {
  const { call } = await connected();
  await call('open', SHARED);
  expect((await call('convert', { to: 'numpy' }, target)).problem.message).toContain(
    'only the paths that it was given',
  );
  expect(existsSync(target)).toBe(false);
});

test('an unknown method or a wrong argument gets a problem, and the session goes on', async () => {
  const { call } = await connected();
  await call('open', SHARED);
  for (const wrong of [['constructor'], ['__proto__'], ['absent'], ['cells', 'x', null], ['open', 7]])
    expect(await call(...wrong)).toHaveProperty('problem');
  expect(await call('findTensor', 'shared')).toEqual({ value: 0 });
});

test.each([['text'], [Uint8Array.of(0xff)], [encode(['call', 'one', 'overview', []])], [encode({ call: 1 })]])(
  'what is no message ends that connection alone: %#',
  async (message) => {
    const { socket } = await connected();
    socket.send(message);
    expect((await once(socket, 'close'))[0]).toBe(1008);
    expect(await (await connected()).call('formatNames')).toHaveProperty('value');
  },
);

test('a session outlives a broken connection, and not a closed one', async () => {
  const first = await connected(`${pathname}session?tab=a`);
  await first.call('open', SHARED);
  first.socket.terminate();
  const second = await connected(`${pathname}session?tab=a&resume`);
  expect(await second.call('findTensor', 'shared')).toEqual({ value: 0 });
  second.socket.close(1000);
  await once(second.socket, 'close');
  expect((await once((await connected(`${pathname}session?tab=a&resume`)).socket, 'close'))[0]).toBe(4404);
});
