import type { Page } from '@playwright/test';
import { casePaths, chooseFiles, expect, exportReport, test, waitForState } from './support/page';

const valueRow = (page: Page, name: string) => page.getByRole('row').filter({ hasText: name });

async function openSample(page: Page, name: RegExp) {
  await page.getByRole('button', { name }).click();
  await waitForState(page, 'ready');
}

/** The share of the heat map's height at which its NaN colour first appears. */
function firstNanRow(page: Page) {
  return page.getByRole('img', { name: 'Heat map' }).evaluate((canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext('2d')!.getImageData(10, 0, 1, canvas.height);
    return data.findIndex((red, at) => at % 4 === 0 && red === 0xe6 && data[at + 1] === 0) / 4 / canvas.height;
  });
}

test('a diverged run: from the verdict to the offending cells', async ({ page }) => {
  await openSample(page, /A diverged run/);
  await expect(page.getByRole('heading', { name: /5 findings\. 29 of 29 tensors scanned/ })).toBeVisible();
  await expect(page.getByRole('list', { name: 'Findings' }).getByRole('button')).toHaveText([
    /48 NaN/,
    /1 Inf/,
    /reaches 4000/,
    /65504/,
    /all zeros/,
  ]);

  await page.getByRole('button', { name: /48 NaN/ }).click();
  const marked = page.getByLabel('Inspector').locator('output');
  await expect(marked).toHaveText('[17, 0] = NaN');
  await expect(marked).toBeInViewport();
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(marked).toHaveText('[17, 1] = NaN');
  await page.getByRole('button', { name: 'Previous' }).click();
  await expect(marked).toHaveText('[17, 0] = NaN');
  await page.getByRole('button', { name: 'Previous' }).click();
  await expect(page.getByText('No more before this one.')).toBeVisible();

  await page.getByRole('radio', { name: 'Heat map' }).click();
  await expect.poll(() => firstNanRow(page)).toBeCloseTo(17 / 48, 2);
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await expect.poll(() => firstNanRow(page)).toBeCloseTo((17 - 12) / 24, 2);

  await page.getByRole('radio', { name: 'Tree' }).click();
  await expect(valueRow(page, 'layers').first().getByTitle('NaN', { exact: true })).toBeVisible();
  await page.getByRole('tab', { name: /Health/ }).click();
  await page.getByRole('button', { name: /reaches 4000/ }).click();
  await expect(marked).toHaveText('[30, 101] = 4000');
});

test('the overview leads to the tensor that stands out', async ({ page }) => {
  await openSample(page, /A diverged run/);
  await page.getByRole('img', { name: 'The distribution of every tensor' }).locator('.tone-error path').first().click();
  await expect(page.getByLabel('Inspector').getByRole('heading', { level: 2 })).toHaveText(
    'layers.1.attn.q_proj.weight',
  );
});

test('two steps: the greatest change comes first, and the frozen layer is identical', async ({ page }) => {
  await openSample(page, /Compare two steps/);
  await expect(page.getByRole('heading', { name: '29 tensors: 28 different, 1 bit-identical.' })).toBeVisible();
  const { comparison } = await exportReport(page);
  const greatest = comparison.tensors.reduce((a, b) => (b.relativeL2 > a.relativeL2 ? b : a));
  await expect(page.getByRole('grid', { name: 'Compared tensors' }).getByRole('row').nth(1)).toContainText(
    greatest.name,
  );

  await valueRow(page, 'layers.0.attn.q_proj.weight').click();
  await expect(page.getByLabel('Inspector').getByRole('definition')).toHaveText(['0.070218', '0.2036', '0.9806']);
  await expect(page.getByRole('region', { name: 'Histograms' }).locator('path.before')).toBeVisible();
  await expect(page.getByRole('img', { name: 'Heat map' })).toHaveAttribute('aria-busy', 'false');
  await page.getByRole('button', { name: 'name', exact: true }).click();
  await expect(valueRow(page, 'embed_positions.weight')).toContainText('identical');

  await page.getByRole('button', { name: 'Stop comparing' }).click();
  await expect(page.getByRole('tab', { name: 'Compare' })).toBeHidden();
  await waitForState(page, 'ready');
  expect(await exportReport(page)).not.toHaveProperty('comparison');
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
