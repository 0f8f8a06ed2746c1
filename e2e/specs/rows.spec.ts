import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildHeader } from '../../src/formats/safetensors-header';
import { chooseFiles, expect, test, waitForState } from '../support/page';

/** Ones, but for a row of zeros and one large value. */
function embeddingFolder(folder: string, large: number): string {
  const values = new Float32Array(40 * 30).fill(1).fill(0, 5 * 30, 6 * 30);
  values[17 * 30 + 9] = large;
  const header = buildHeader([{ name: 'embed_tokens.weight', dtype: 'float32', shape: [40, 30] }], {});
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([header, new Uint8Array(values.buffer)]));
  writeFileSync(join(folder, 'vocab.txt'), Array.from({ length: 40 }, (_, id) => `<b>${id}`).join('\n'));
  return folder;
}

test('the inspector leads to the odd rows and values of an embedding', async ({ page }, info) => {
  await chooseFiles(page, [embeddingFolder(info.outputPath('a'), 500)]);
  await waitForState(page, 'ready');
  await page.getByRole('button', { name: 'Show the top and bottom' }).click();
  await expect(page.getByRole('table', { name: 'Top rows' }).getByRole('row').nth(1)).toHaveText('17<b>17500');
  await expect(page.getByRole('table', { name: 'Bottom rows' }).getByRole('row').nth(1)).toHaveText('5<b>50');
  await page.getByRole('button', { name: 'Find the leading singular values' }).click();
  await expect(page.getByLabel('Singular values', { exact: true })).toContainText('≈ 0');

  await page.getByRole('button', { name: 'the greatest value' }).click();
  await expect(page.locator('.marked-value')).toContainText(/17, 9.*500/);
  await page.getByRole('radio', { name: 'Heat map' }).click();
  await expect(page.locator('.heat .marked')).toBeAttached();
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await expect(page.getByTestId('margin-rows')).toContainText('rows: 0 to 500');
  await expect(page.locator('.heat')).toContainText('far off the scale, to 500');

  await page.getByTestId('compare-folder').setInputFiles(embeddingFolder(info.outputPath('b'), 400));
  await page.getByRole('button', { name: 'the greatest difference' }).click();
  await expect(page.locator('.heat .marked')).toBeAttached();
});
