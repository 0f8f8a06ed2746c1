import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import { boxOf, button, choose, open, section, selectTensor } from '../support/views';

const histogram = (page) => section(page, 'Histogram');
const bars = (page) => histogram(page).locator('.bar:not([height="0"])');
const caption = (page) => histogram(page).locator('figcaption');
const openValues = (page, values) => open(page, writeFiles(lampList({ values })));
/** 10,000 evenly spaced values, with both ends. */
const ramp = (low, high) => Array.from({ length: 10_000 }, (_, i) => low + ((high - low) * i) / 9999);

async function pointAt(page, bar) {
  const { x, y, width, height } = await boxOf(bar);
  await page.mouse.move(x + width / 2, y + height / 2);
}

test('a bar tells its range and count, and a drag zooms in @launcher', async ({ page }) => {
  await openValues(page, ramp(0, 80));
  await expect(bars(page)).toHaveCount(80);
  await pointAt(page, bars(page).nth(20));
  await expect(caption(page)).toContainText('20 to 21: 125 values');
  await page.mouse.down();
  await pointAt(page, bars(page).nth(39));
  await page.mouse.up();
  await expect(histogram(page)).toContainText('7,500 values outside this range (2,500 below, 5,000 above)');
  await button(page, 'Reset zoom').click();
  await expect(caption(page)).toContainText('10,000 values');
});

test('the log scale lifts rare values, and few values get few bins', async ({ page }) => {
  await openValues(page, [...Array(90).fill(0), ...Array(9).fill(1)]);
  await expect(histogram(page).locator('.bar')).toHaveCount(10);
  const ratio = async () => (await boxOf(bars(page).last())).height / (await boxOf(bars(page).first())).height;
  await expect.poll(ratio).toBeCloseTo(0.1);
  await choose(histogram(page), 'Log');
  await expect.poll(ratio).toBeGreaterThan(0.4);
});

test('one huge outlier does not flatten the rest', async ({ page }) => {
  await openValues(page, [...ramp(-1, 1), 1e30]);
  await expect(histogram(page)).toContainText('1 value outside this range (0 below, 1 above)');
  expect(await bars(page).count()).toBeGreaterThan(30);
  await button(histogram(page), 'Show all').click();
  await expect(bars(page)).toHaveCount(2);
});

test('values within 1±0.001 fill the chart, on an axis that tells them apart', async ({ page }) => {
  await openValues(page, ramp(0.999, 1.001));
  await expect(bars(page)).toHaveCount(80);
  await expect(histogram(page).getByText('1.0005', { exact: true })).toBeVisible();
});

test('a constant is one bar, and NaN and Inf are counted beside the chart', async ({ page }) => {
  await openValues(page, [2.5, 2.5, 2.5, NaN, NaN, Infinity, -Infinity]);
  await expect(bars(page)).toHaveCount(1);
  for (const text of ['2.5', '3 values, all the same', '2 NaN', '1 +Inf', '1 -Inf'])
    await expect(histogram(page).getByText(text, { exact: true })).toBeVisible();
});

test('small integers get a bar each', async ({ page }) => {
  const list = {
    tensors: [{ dims: [6], dataType: 1, byteOffset: 0, byteLength: 6 }],
    location: 'blob',
    byteOffset: 0,
    byteLength: 6,
  };
  await open(page, writeFiles({ list: JSON.stringify(list), blob: Uint8Array.of(-20, 0, 0, 0, 1, 20) }));
  await expect(histogram(page).locator('.bar')).toHaveCount(41);
  await pointAt(page, bars(page).nth(1));
  await expect(caption(page)).toHaveText('0: 3 values (50%)');
});

test('booleans are false and true', async ({ page }) => {
  const { stats } = madeCase('tf-v1-dtypes').expected.tensors.find(({ name }) => name === 'bool');
  await open(page, 'tf-v1-dtypes');
  await selectTensor(page, 'bool');
  await pointAt(page, bars(page).first());
  await expect(caption(page)).toContainText(`false: ${stats.zeros} values`);
  await pointAt(page, bars(page).last());
  await expect(caption(page)).toContainText(`true: ${stats.count - stats.zeros} values`);
});
