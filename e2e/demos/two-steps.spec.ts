import { expect, exportReport, openDemo, test, waitForState } from '../support/page';
import { scene } from './scenes';

test('two steps: the greatest change comes first, and the frozen layer is identical', async ({ page }) => {
  await openDemo(page, 'two-steps');
  await expect(page.getByRole('heading', { name: '29 tensors: 28 different, 1 bit-identical.' })).toBeVisible();
  const { comparison } = await exportReport(page);
  const greatest = comparison.tensors.reduce((a, b) => (b.relativeL2 > a.relativeL2 ? b : a));
  await expect(page.getByRole('grid', { name: 'Compared tensors' }).getByRole('row').nth(1)).toContainText(
    greatest.name,
  );

  await page.getByRole('row').filter({ hasText: 'layers.0.attn.q_proj.weight' }).click();
  await expect(page.getByLabel('Inspector').getByRole('definition')).toHaveText(['0.070218', '0.2036', '0.9806']);
  await expect(page.getByRole('region', { name: 'Histograms' }).locator('path.before')).toBeVisible();
  await expect(page.getByRole('img', { name: 'Heat map' })).toHaveAttribute('aria-busy', 'false');
  await scene(page, 'two-steps');
  await page.getByRole('button', { name: 'name', exact: true }).click();
  await expect(page.getByRole('row').filter({ hasText: 'embed_positions.weight' })).toContainText('identical');

  await page.getByRole('button', { name: 'Stop comparing' }).click();
  await expect(page.getByRole('tab', { name: 'Compare' })).toBeHidden();
  await waitForState(page, 'ready');
  expect(await exportReport(page)).not.toHaveProperty('comparison');
});
