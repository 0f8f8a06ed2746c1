import type { Page } from '@playwright/test';
import { expect, openDemo, test } from '../support/page';
import { scene } from './scenes';

/** The share of the heat map's height at which its NaN colour first appears. */
function firstNanRow(page: Page) {
  return page.getByRole('img', { name: 'Heat map' }).evaluate((canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext('2d')!.getImageData(10, 0, 1, canvas.height);
    return data.findIndex((red, at) => at % 4 === 0 && red === 0xe6 && data[at + 1] === 0) / 4 / canvas.height;
  });
}

test('a diverged run: from the verdict to the offending cells', async ({ page }) => {
  await openDemo(page, 'diverged');
  await expect(page.getByRole('heading', { name: /5 faults\. Read all 246 kB/ })).toBeVisible();
  await expect(page.getByRole('list', { name: 'Findings' }).getByRole('button')).toHaveText([
    /NaN in all of row 17/,
    /1 Inf/,
    /reaches 4000/,
    /65504/,
    /all zeros/,
  ]);
  await scene(page, 'diverged');

  await page.getByRole('button', { name: /NaN in all of row 17/ }).click();
  const marked = page.getByLabel('Inspector').locator('output');
  await expect(marked).toHaveText('[17, 0] = NaN');
  await expect(marked).toBeInViewport();
  await scene(page, 'diverged-cells');
  // Next goes from row to row, and only this one has NaN.
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(page.getByText('No more after this one.')).toBeVisible();

  await page.getByRole('radio', { name: 'Heat map' }).click();
  await expect.poll(() => firstNanRow(page)).toBeCloseTo(17 / 48, 2);
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await expect.poll(() => firstNanRow(page)).toBeCloseTo((17 - 12) / 24, 2);

  await page.getByRole('radio', { name: 'Tree' }).click();
  await expect(
    page.getByRole('row').filter({ hasText: 'layers' }).first().getByTitle('NaN', { exact: true }),
  ).toBeVisible();
  await page.getByRole('tab', { name: /Health/ }).click();
  await page.getByRole('button', { name: /reaches 4000/ }).click();
  await expect(marked).toHaveText('[30, 101] = 4000');
});
