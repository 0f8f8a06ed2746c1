import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { sumOf } from '../../src/core/collections';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { expect, waitForState } from '../support/page';
import { openUrl, randomModel, scannedDigests, test } from '../support/remote-page';
import { rows } from '../support/views';
import { presignedInS3, startNginx, stopServers } from './servers';

const SHARDS = [randomModel({ a: 9e6, b: 1e5 }), randomModel({ c: 3e6 })];
const DIGESTS = { ...SHARDS[0].digests, ...SHARDS[1].digests };
/** As docs/remote.md gives it. */
const CORS = `add_header Access-Control-Allow-Origin * always;
  add_header Access-Control-Expose-Headers "Content-Range, ETag, Retry-After" always;`;

const writeShards = () =>
  writeFiles(Object.fromEntries(SHARDS.map(({ bytes }, i) => [`model-0000${i + 1}-of-00002.safetensors`, bytes])));

test.afterEach(stopServers);

test('nginx: shards are found and read through a redirect', async ({ page }) => {
  writeShards();
  const url = await startNginx(`${CORS} root .; location /old/ { rewrite ^/old(.*) $1 redirect; }`);
  await openUrl(page, `${url}/old/model-00002-of-00002.safetensors`);
  expect(await scannedDigests(page)).toEqual(DIGESTS);
});

test('nginx: it hosts the page under a sub-path, and lists 200 GB from little more than the header', async ({
  page,
}) => {
  sparseLamp({ huge: { dims: [50_000, 1_000_000] } });
  const dist = resolve(process.env.TENSORGLASS_DIST ?? 'dist');
  const url = await startNginx(`root .; location /tools/glass/ { alias "${dist}/"; access_log off; }`);
  await page.goto(`${url}/tools/glass/?url=/sparse`);
  await expect(page.getByTestId('start-scan')).toHaveText('Scan (downloads 200 GB)');
  await expect(rows(page, 'Tensors')).toHaveCount(1);
  const sent = sumOf(readFileSync(test.info().outputPath('access.log'), 'utf8').split('\n'), Number);
  expect(sent).toBeGreaterThan(0);
  expect(sent).toBeLessThan(5e6);
});

test('nginx: no CORS and no Range are explained', async ({ page }) => {
  sparseLamp({ huge: { dims: [50_000, 1_000_000] } });
  const url = await startNginx(`root .; location /whole/ { ${CORS} alias ./; max_ranges 0; }`);
  await openUrl(page, `${url}/sparse`);
  await expect(page.getByRole('alert')).toContainText('CORS');
  await openUrl(page, `${url}/whole/sparse`);
  await expect(page.getByRole('alert')).toContainText('ignores Range requests');
});

test('S3: presigned URLs open, a shard without one is named as refused, and a bad one is explained', async ({
  page,
}) => {
  const urls = await presignedInS3(writeShards());
  await openUrl(page, urls.join(' '));
  expect(await scannedDigests(page)).toEqual(DIGESTS);
  await openUrl(page, urls[0]);
  await expect(page.getByRole('alert')).toContainText(
    /model-00002-of-00002\.safetensors could not be fetched.*refused \(403\)/,
  );
  await openUrl(page, urls[0].replace(/Signature=\w{8}/, 'Signature=00000000'));
  await waitForState(page, 'failed');
  await expect(page.getByRole('alert')).toContainText(/refused \(403\)/);
});
