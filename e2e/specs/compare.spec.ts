import { dirname, join } from 'node:path';
import type { Page } from '@playwright/test';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { inShell } from '../support/command';
import { writeFiles } from '../support/disk-files';
import { casePaths, expect, test, waitForState } from '../support/page';
import { button, column, expectCopied, inspector, open, showTab } from '../support/views';

/** A safetensors file of vectors. */
function vectors(file: string, tensors: Record<string, Float32Array | BigInt64Array>) {
  let end = 0;
  const header = Object.entries(tensors).map(([name, values]) => [
    name,
    {
      dtype: values instanceof Float32Array ? 'F32' : 'I64',
      shape: [values.length],
      data_offsets: [end, (end += values.byteLength)],
    },
  ]);
  const text = Buffer.from(JSON.stringify(Object.fromEntries(header)));
  const parts = [BigUint64Array.of(BigInt(text.length)), ...Object.values(tensors)].map(({ buffer }) =>
    Buffer.from(buffer),
  );
  return writeFiles({ [file]: Buffer.concat(parts.toSpliced(1, 0, text)) });
}

const layers = (prefix: string, order: number[]) =>
  Object.fromEntries(order.map((of, at) => [`${prefix}.${at}.w`, Float32Array.of(of, 9, 2 * of)]));

async function compare(page: Page, a: string[], b: string[]) {
  await open(page, a);
  await page.getByTestId('compare-files').setInputFiles(b);
  const verdict = page.locator('.compare-head .verdict');
  await expect(verdict).toBeVisible();
  await waitForState(page, 'ready');
  return verdict;
}

test('layers in reverse are in another order, and not green', async ({ page }) => {
  const verdict = await compare(
    page,
    vectors('a', layers('blk', [0, 1, 2, 3])),
    vectors('b', layers('h', [3, 2, 1, 0])),
  );
  await expect(verdict).toContainText('4 in another order');
  await expect(verdict).not.toHaveClass(/good/);
  await expect(page.getByRole('group', { name: 'Other order' }).getByRole('listitem').first()).toContainText(
    'blk.0.w → h.3.w',
  );
});

test('norms and zero biases of unrelated models stay apart, until they are paired by position', async ({ page }) => {
  const norm = (frequency: number) => Float32Array.from(indices(64), (at) => 1 + 0.01 * Math.sin(frequency * at));
  const zeros = new Float32Array(8);
  const verdict = await compare(
    page,
    vectors('a', { ln: norm(1), bias: zeros }),
    vectors('b', { scale: norm(2.3), shift: zeros }),
  );
  await expect(verdict).toHaveText('4 tensors: 2 only in A, 2 only in B.');
  await page.getByRole('form', { name: 'Matching' }).getByText('position').click();
  await expect(verdict).toContainText('Paired by position, in the order in which the files list them.');
});

test('NaN is in the verdict, and no difference is called 0 that is not', async ({ page }) => {
  const a = vectors('a', { lost: Float32Array.of(1, 2), step: BigInt64Array.of(2n ** 60n) });
  const b = vectors('b', { lost: Float32Array.of(NaN, NaN), step: BigInt64Array.of(2n ** 60n + 5n) });
  await expect(await compare(page, a, b)).toContainText('B has NaN in 1 tensor.');
  await expect(await column(page, 'Compared tensors', 'max |B − A|')).toHaveText(['–', '5']);
});

test('Ctrl-C on the difference map copies B − A', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await compare(page, vectors('a', { w: Float32Array.of(1, 2, 3) }), vectors('b', { w: Float32Array.of(1.5, 2, -1) }));
  await page.getByRole('img', { name: 'Heat map' }).press('ControlOrMeta+c');
  await expectCopied(page, '0.5\n0\n-4\n');
  await expect(inspector(page)).toContainText('Copied 3 values.');
});

test('64-bit integers that round alike are not called the same', async ({ page }) => {
  await open(page, vectors('a', { seeds: BigInt64Array.of(2n ** 62n, 2n ** 62n + 1n, 2n ** 62n + 2n) }));
  await expect(inspector(page)).toContainText('3 values, which round to one float64');
  await expect(inspector(page)).toContainText('Only min and max are exact');
});

test('record files are compared record by record', async ({ page }) => {
  const paths = casePaths('recordio-text');
  await expect(await compare(page, paths, paths)).toHaveText(/^All \d+ records bit-identical\.$/);
});

test('the copied command gives the same verdict, whatever the names', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const [a, b] = [
    vectors("-it's $HOME", layers('blk', [0, 1])),
    writeFiles(lampList({ 'h.0.w': [0, 9, 1], 'h.1.w': [1, 9, 3] })),
  ];
  const verdict = await compare(page, a, b);
  await page.getByLabel('Rename A: pattern').fill('^blk(?=\\.)(.*)');
  await page.getByLabel('Rename A: replacement').fill('h$1');
  await button(page, 'Apply').click();
  await expect(verdict).toHaveText(
    'The weights moved by 10.9% of their norm, over 6 parameters. 2 tensors: 2 different.',
  );
  await button(page, 'Copy as command').click();
  const { status, stdout } = await inShell(await page.evaluate(() => navigator.clipboard.readText()), {
    cwd: dirname(a[0]),
  });
  expect([status, stdout.trim().split('\n').at(-1)]).toEqual([1, '2 tensors: 2 different.']);
});

test("a GGUF lines up with its source by itself, and each layer's error is on the Model tab", async ({ page }) => {
  const { folder } = madeCase('gguf-llama-q8-0');
  const verdict = await compare(page, [join(folder, 'model')], [join(folder, 'model-q8_0.gguf')]);
  await expect(verdict).toContainText(
    "Hugging Face's names are paired with GGUF's and llama.cpp's row order of Q and K is undone",
  );
  await showTab(page, 'Model');
  await page.getByRole('application').first().press('ArrowDown');
  await expect(page.getByText('lm_head.weight: relative L2 0.00548')).toBeVisible();
  await showTab(page, 'Compare');
  await page.getByLabel('row order of Q and K').click();
  await expect(page.getByRole('group', { name: 'Other layout' })).toContainText(
    "blk.{0-1}.attn_q.weight matches A's only with its rows in llama.cpp's order",
  );
});

test('several rules are previewed as they are typed', async ({ page }) => {
  const verdict = await compare(
    page,
    vectors('a', layers('blk', [0, 1])),
    vectors('b', { 'h.0.v': Float32Array.of(5, 6, 7) }),
  );
  const preview = page.getByRole('status', { name: 'Preview' });
  await page.getByLabel('Rename A: pattern').fill('(');
  await expect(preview).toContainText('Invalid regular expression');
  await page.getByLabel('Rename A: pattern').fill('blk');
  await page.getByLabel('Rename A: replacement').fill('h');
  await expect(preview).toContainText('blk.0.w → h.0.w not in B');
  await button(page, 'Add a rule').click();
  await page.getByLabel('Rule 2: pattern').fill('w$');
  await page.getByLabel('Rule 2: replacement').fill('v');
  await expect(preview).toContainText('give 1 pair, 1 only in A and 0 only in B');
  await page.keyboard.press('Enter');
  await expect(verdict).toHaveText(/ 2 tensors: 1 different, 1 only in A\.$/);
});
