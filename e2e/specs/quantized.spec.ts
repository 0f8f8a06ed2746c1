import { madeCase } from '../../src/testing/corpus';
import { openDialog, runDialog } from '../support/convert';
import { expect, exportReport, test } from '../support/page';
import { button, choose, inspector, open, selectTensor, showTab } from '../support/views';

test('a weight leads to its parts and back, and is written dequantized', async ({ page }, { outputDir }) => {
  const { dropped, expected } = madeCase('gptq-4bit-desc-act');
  await page.goto('./');
  await open(page, dropped);
  await expect(page.getByRole('banner')).toContainText('37,056 parameters · 1 layer · GPTQ 4-bit');
  await selectTensor(page, 'model.layers.0.mlp.down_proj.weight');
  await expect(inspector(page)).toContainText('GPTQ 4-bit [64, 96]');
  await button(inspector(page), 'scales').click();
  await expect(page.getByRole('radio', { name: 'Stored' })).toBeChecked();
  await expect(inspector(page)).toContainText('float16 [3, 64]');
  await choose(page, 'Weights');
  await expect(inspector(page)).toContainText('GPTQ 4-bit [64, 96]');

  const dialog = await openDialog(page, 'safetensors');
  await dialog.getByLabel('Dequantize (7 weights)').check();
  const paths = await runDialog(page, outputDir);
  await button(dialog, 'Close').click();
  await open(page, paths);
  const hashes = (await exportReport(page)).checkpoints[0].tensors.map(({ sha256 }) => sha256);
  expect(hashes).toEqual(expect.arrayContaining(expected.weights.map(({ sha256 }) => sha256)));
});

test('a finding leads to its rows', async ({ page }) => {
  await page.goto('./');
  await open(page, madeCase('moe-faults').dropped);
  await showTab(page, 'Health');
  await page.getByRole('button', { name: /only zeros in 5 of its 96 rows/ }).click();
  await expect(inspector(page).locator('output')).toHaveText('[17, 0] = 0');
  await page.getByRole('group', { name: 'Offending cells' }).getByRole('button', { name: 'Next' }).click();
  await expect(inspector(page).locator('output')).toHaveText('[92, 0] = 0');
});
