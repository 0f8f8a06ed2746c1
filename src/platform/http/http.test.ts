import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { madeCase } from '../../testing/corpus';
import { hostFiles, type FileHost } from '../../testing/file-host';
import { readBytes } from '../../core/io/byte-source';
import { Job } from '../../core/io/job';
import { browserFile } from '../browser/file';
import { companionAddress } from './address';
import { locate as locateOn } from '../../api/open/locate';
import { browserPlatform } from '../browser/platform';

const locate = (urls, job) => locateOn(browserPlatform(), urls, job);

const BYTES = randomBytes(17 * 2 ** 20 + 5);
const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

describe('addresses', () => {
  test.each(['https://other.example/x', 'a?b#c', '%2e%2e/x', 'a\\b', '\ud800'])('%j stays in the folder', (path) => {
    const { href, search } = companionAddress(new URL('https://example.com/run/model?key=1'), path);
    expect(href).toMatch(/^https:\/\/example\.com\/run\/[^#?]+\?key=1$/);
    expect(search).toBe('?key=1');
  });
});

describe('siblings', () => {
  test.each([
    ['safetensors-sharded', 'model.safetensors.index.json', 5],
    ['gguf-split', 'model-00002-of-00003.gguf', 3],
    ['tf-v1-sharded', 'model.ckpt-00001-of-00003', 3],
    ['tf-v2-sharded', 'model.ckpt.data-00001-of-00003', 4],
    ['tf-v2-saved-model', 'saved_model.pb', 3],
    ['pytorch-dcp-2d', '__1_0.distcp', 5],
    ['onnx-external-data', 'model.onnx', 2],
    ['lamp-loop-state', 'state', 4],
    ['recordio-images-jpeg', 'train.rec', 3],
    ['safetensors-sharded-missing', 'model.safetensors.index.json', 4],
  ])('%s is found from %s', async (name, file, count) => {
    const host = await hostFiles(madeCase(name).folder);
    const files = await locate([host.url + file], new Job()).finally(() => host.close());
    expect(files).toHaveLength(count);
  });
});

describe('a file on a server', () => {
  let folder: string;
  let host: FileHost;
  const opened = async (name = 'blob') => browserFile((await locate([host.url + name], new Job()))[0]);
  const expectWhole = async (file: Awaited<ReturnType<typeof opened>>) =>
    expect(sha256(await readBytes(file, 0, file.size))).toBe(sha256(BYTES));

  beforeEach(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tensorglass-'));
    writeFileSync(join(folder, 'blob'), BYTES);
    host = await hostFiles(folder);
  });
  afterEach(() => {
    host.close();
    rmSync(folder, { recursive: true });
  });

  test('gives exactly each range, whatever is cached around it', async () => {
    const file = await opened();
    for (const [offset, length] of [
      [100_000, 1],
      [0, 300_000],
      [65_535, 2],
      [90_000, 9e6],
      [BYTES.length - 7, 7],
      [5, 0],
    ]) {
      expect(sha256(await readBytes(file, offset, length))).toBe(sha256(BYTES.subarray(offset, offset + length)));
    }
  });

  test('is asked again after 429 and 503', async () => {
    const statuses = [429, 503, 0, 0, 500];
    host.meddle = (_, response) => {
      const status = statuses.shift();
      return Boolean(status && response.writeHead(status, { 'retry-after': '0' }).end());
    };
    await expectWhole(await opened());
    expect(statuses).toEqual([]);
  });

  test('goes on from where each connection was cut', async () => {
    const file = await opened();
    host.meddle = ({ headers }, response) => {
      const [first, last] = headers.range!.match(/\d+/g)!.map(Number);
      if (last - first < 500_000) return false;
      response.writeHead(206, { 'content-range': `bytes ${first}-${last}/${BYTES.length}` });
      response.write(BYTES.subarray(first, first + 400_001), () => response.socket?.end());
      return true;
    };
    await expectWhole(file);
  });

  test('follows a redirect once, and again when its target has expired', async () => {
    let ticket = 1;
    host.meddle = ({ url }, response) => {
      if (url === '/moved') response.writeHead(302, { location: `/blob?${ticket}` }).end();
      else if (url !== `/blob?${ticket}`) response.writeHead(403).end();
      return response.headersSent;
    };
    const file = await opened('moved');
    host.requests.length = 0;
    await expectWhole(file);
    expect(host.requests.filter(({ url }) => url === '/moved')).toEqual([]);
    ticket++;
    await expectWhole(file);
  });

  test('is noticed to have changed, by a read and after one', async () => {
    const file = await opened();
    await readBytes(file, 1e6, 10);
    utimesSync(join(folder, 'blob'), 1, 1);
    const changed = { problem: { code: 'file-changed', file: 'blob' } };
    await expect(file.confirmUnchanged()).rejects.toMatchObject(changed);
    await expect(readBytes(file, 2e6, 10)).rejects.toMatchObject(changed);
  });

  test('is never given the wrong part', async () => {
    const file = await opened();
    host.meddle = ({ headers }) => void (headers.range = 'bytes=0-65535');
    await expect(readBytes(file, 1e6, 10)).rejects.toThrow('other bytes than the Range');
  });

  test('stops fetching when its reader stops', async () => {
    const file = await opened();
    for await (const chunk of file.stream(0, file.size)) if (chunk.length > 0) break;
    expect(host.asked()).toBeLessThan(file.size / 2);
  });

  test('with no Range is taken whole if small, and otherwise explained', async () => {
    writeFileSync(join(folder, 'small'), BYTES.subarray(0, 1e6));
    host.meddle = ({ headers }) => {
      delete headers.range;
    };
    expect(sha256(await readBytes(await opened('small'), 5, 9e5))).toBe(sha256(BYTES.subarray(5, 5 + 9e5)));
    await expect(opened()).rejects.toThrow(/^blob .* ignores Range requests/);
  });

  test.each([
    [403, 'signed URL'],
    [404, 'no such file'],
    [200, 'web page'],
  ])('explains status %i without repeating the signature', async (status, words) => {
    host.meddle = (_, response) => Boolean(response.writeHead(status, { 'content-type': 'text/html' }).end('<html>'));
    const failure = await opened('blob?signature=secret').catch(String);
    expect(failure).toContain(words);
    expect(failure).not.toContain('secret');
  });

  test('is given up on when the server stays down, and later reads do not wait again', async () => {
    const file = await opened();
    host.meddle = (_, response) => Boolean(response.writeHead(503).end());
    host.requests.length = 0;
    await expect(readBytes(file, 1e6, 10)).rejects.toThrow('keeps answering 503');
    await expect(readBytes(file, 2e6, 10)).rejects.toThrow('keeps answering 503');
    expect(host.requests).toHaveLength(6);
  });
});
