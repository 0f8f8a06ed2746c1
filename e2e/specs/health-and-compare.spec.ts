import type { Page } from '@playwright/test';
import { casePaths, chooseFiles, expect, exportReport, openDemo, test, waitForState } from '../support/page';

const valueRow = (page: Page, name: string) => page.getByRole('row').filter({ hasText: name });

test('the overview leads to the tensor that stands out', async ({ page }) => {
  await openDemo(page, 'diverged');
  await page.getByRole('img', { name: 'The distribution of every tensor' }).locator('.tone-error path').first().click();
  await expect(page.getByLabel('Inspector').getByRole('heading', { level: 2 })).toHaveText(
    'layers.1.attn.q_proj.weight',
  );
});

test('compare-files shows a rename, and is ready only once it has compared', async ({ page }) => {
  await chooseFiles(page, casePaths('safetensors-step-100'));
  await waitForState(page, 'ready');
  await page.getByTestId('compare-files').setInputFiles(casePaths('safetensors-diverged'));
  await waitForState(page, 'ready');
  const { comparison, checkpoints } = await exportReport(page);
  expect(comparison.renamed).toEqual([{ from: 'norm.weight', to: 'final_norm.weight' }]);
  expect(checkpoints.map(({ findings }) => findings.length)).toEqual([0, 5]);
  await expect(page.getByRole('group', { name: 'Renamed' })).toContainText('norm.weight → final_norm.weight');
});

test('another step of a folder is compared, and a bad second file changes nothing', async ({ page }) => {
  await chooseFiles(page, casePaths('tf-v2-training-folder'));
  await page.getByRole('button', { name: 'Compare…' }).click();
  await page.getByRole('button', { name: 'With model.ckpt-90' }).click();
  await waitForState(page, 'ready');
  await expect(valueRow(page, 'global_step').getByRole('gridcell').nth(3)).toHaveText('10');
  await page.getByTestId('compare-files').setInputFiles(casePaths('safetensors-lfs-pointer'));
  await expect(page.getByRole('alert')).toContainText('Git LFS');
  await waitForState(page, 'ready');
  expect((await exportReport(page)).checkpoints[1].name).toBe('model.ckpt-90');
});
