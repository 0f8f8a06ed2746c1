import { field, v1Table } from '../../src/testing/built-files';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { dropFiles, expect, test, waitForState } from '../support/page';
import { button, column, grid, open } from '../support/views';

const MIB = 2 ** 20;
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The session's worker, in which `meter` counts the bytes that are read, and its `gate` can hold up long reads. */
async function meteredWorker(page) {
  await expect.poll(() => page.workers().length).toBe(1);
  const [worker] = page.workers();
  await worker.evaluate(() => {
    const meter = (self.meter = { bytes: 0 });
    const count = (owner, method, sizeOf, gate) => {
      const original = owner.prototype[method];
      owner.prototype[method] = async function (...args) {
        await gate?.();
        const result = await original.apply(this, args);
        meter.bytes += sizeOf(result);
        return result;
      };
    };
    count(Blob, 'arrayBuffer', (buffer) => buffer.byteLength);
    count(
      ReadableStreamBYOBReader,
      'read',
      ({ value }) => value?.length ?? 0,
      () => meter.gate,
    );
    // The page asks for the scan as soon as it has the listing.
    self.addEventListener('message', ({ data }) => {
      if (JSON.stringify(data).includes('"scan"')) meter.bytesToOpen ??= meter.bytes;
    });
  });
  return worker;
}

test('opening reads only the index, and the scan reads the rest @slow', async ({ page }) => {
  const proto = field(5, new Uint8Array(2 * MIB));
  const table = await v1Table(numbered(16, (index) => ({ name: `v${index}`, type: 1, length: MIB / 2, proto })));
  const worker = await meteredWorker(page);
  await open(page, writeFiles({ 'model.ckpt': table }));
  await expect(await column(page, 'Tensors', 'zeros')).toHaveText(numbered(16, () => '100%'));
  const { bytesToOpen, bytes } = await worker.evaluate(() => self.meter);
  expect(bytesToOpen).toBeLessThan(MIB / 2);
  expect(bytes).toBeGreaterThanOrEqual(32 * MIB);
});

test('a tensor that lies past 4 GiB is read from the right place', async ({ page }) => {
  await open(
    page,
    sparseLamp({ near: { dims: [3], last: [9, 9, 9] }, far: { dims: [3], last: [1.5, -2, 3], skip: 2 ** 32 - 12 } }),
  );
  // An offset cut to 32 bits would find the nines.
  await expect(grid(page, 'Values').getByRole('gridcell')).toHaveText(['1.5', '-2', '3']);
  await expect(await column(page, 'Slices', 'offset')).toHaveText(['4,294,967,296']);
  await expect(await column(page, 'Tensors', 'max')).toHaveText(['3', '9']);
});

test('no digit of a large offset or size spills out of its cell @slow', async ({ page }) => {
  await dropFiles(page, sparseLamp({ huge: { dims: [50_000, 1_000_000], skip: 10 ** 11 } }));
  await expect(await column(page, 'Slices', 'bytes')).toHaveText(['200,000,000,000']);
  const spilling = (cells) => cells.flatMap((cell) => (cell.scrollWidth > cell.clientWidth ? cell.textContent : []));
  expect(await page.locator('.cell.number[role=gridcell]').evaluateAll(spilling)).toEqual([]);
});

test('a scan of a terabyte can be paused, resumed and cancelled @slow', async ({ page }) => {
  const worker = await meteredWorker(page);
  const bytesRead = () => worker.evaluate(() => self.meter.bytes);
  const expectReadingToStop = async () => {
    let before;
    await expect.poll(async () => before === (before = await bytesRead()), { intervals: [300] }).toBe(true);
  };
  const huge = { dims: [2 ** 18, 2 ** 19] };
  await dropFiles(page, sparseLamp({ a: { dims: [1] }, b: huge, c: huge }));
  await expect(await column(page, 'Tensors', 'bytes')).toHaveText(['4 B', '550 GB', '550 GB']);
  await button(page, 'Pause').click();
  await expectReadingToStop();
  const paused = await bytesRead();
  await button(page, 'Resume').click();
  await expect.poll(bytesRead).toBeGreaterThan(paused + 8 * MIB);
  await button(page, 'Cancel').click();
  await expect(page.getByTestId('status')).toContainText('Scan stopped');
  await expectReadingToStop();
  await expect(page.getByTestId('export-report')).toBeDisabled();
});

test('a worker thread shares the scan, and a cancelled scan can be finished', async ({ page }) => {
  test.skip((await page.evaluate(() => navigator.hardwareConcurrency)) < 2, 'One core gets no worker');
  const worker = await meteredWorker(page);
  // With the engine's own two streams held up, any figure that appears came from a worker.
  await worker.evaluate(() => void (self.meter.gate = new Promise((release) => (self.meter.release = release))));
  const tensors = numbered(4, (index) => [`t${index}`, { dims: [8 * MIB], last: [index + 1] }]);
  await dropFiles(page, sparseLamp(Object.fromEntries(tensors)));
  const maxima = await column(page, 'Tensors', 'max');
  await expect(maxima).toHaveText(['…', '…', '3', '4']);
  await button(page.getByTestId('status'), 'Cancel').click();
  await worker.evaluate(() => self.meter.release());
  await button(page, 'Scan the rest').click();
  await waitForState(page, 'ready');
  await expect(maxima).toHaveText(['1', '2', '3', '4']);
});
