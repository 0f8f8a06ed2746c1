import { resolve } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { openDialog, runDialog } from '../support/convert';
import { expect, exportReport, test } from '../support/page';
import { button, column, open, section, showTab } from '../support/views';

const [LLAMA, SWAPPED] = ['families/llama3/model', 'probe/gate-for-up'].map((path) => resolve('e2e/corpus', path));

test('the probe finds the layer whose gate and up are swapped, and leads to its tensors', async ({ page }) => {
  await open(page, [LLAMA]);
  await showTab(page, 'Probe');
  await expect(page.locator('.probe .verdict')).toHaveCount(0);
  await page.getByTestId('probe-folder').setInputFiles(SWAPPED);
  await expect(page.getByLabel('The other model')).toHaveValue('other');
  await button(page, 'Run the probe').click();
  await expect(page.locator('.probe .verdict')).toContainText('first diverge in the MLP of layer 2');
  await expect(section(page, 'Loss by token')).toContainText('The town library');
  expect((await new AxeBuilder({ page }).include('.probe').analyze()).violations).toEqual([]);
  expect((await exportReport(page)).probe?.firstDivergence).toBe(2);

  await page.locator('[data-layer="2"]').click();
  await expect(await column(page, 'Tensors', 'name')).toHaveText(Array(9).fill(/layers\.2\./));
});

test('a finished conversion is probed against its source @launcher', async ({ page }) => {
  await open(page, [LLAMA]);
  const dialog = await openDialog(page, 'gguf');
  await runDialog(page, test.info().outputPath());
  await button(dialog, 'Probe against the source').click();
  await expect(page.locator('.probe .verdict')).toContainText('The two compute the same');
  await expect(page.getByLabel('The other model')).toContainText('.gguf');
});
