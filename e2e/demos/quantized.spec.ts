import { expect, exportReport, openDemo, test } from '../support/page';
import { showTab } from '../support/views';
import { scene } from './scenes';

test('quantized against original: the error of every layer', async ({ page }) => {
  await openDemo(page, 'quantized');
  await expect(page.getByRole('heading', { name: /155 tensors: 128 different, 27 bit-identical/ })).toBeVisible();
  const errors = (await exportReport(page)).comparison.tensors.map(({ relativeL2 }) => relativeL2).filter(Boolean);
  // Rounding to 15 levels, in groups of 16 normal values, costs about 8%.
  expect([errors.length, Math.min(...errors) > 0.06, Math.max(...errors) < 0.11]).toEqual([128, true, true]);
  await showTab(page, 'Model');
  await scene(page, 'quantized');
  await showTab(page, 'Health');
  await expect(page.getByText(/The findings below are of A, .*original/)).toBeVisible();
  await expect(page.getByRole('img', { name: 'The distribution of every tensor' })).toContainText('layers.7');
});
