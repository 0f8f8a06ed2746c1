import { expect, openDemo, test } from '../support/page';
import { column } from '../support/views';
import { scene } from './scenes';

test('a faulty conversion: the probe names the layer, and leads to its tensors', async ({ page }) => {
  await openDemo(page, 'probe');
  await expect(page.locator('.probe .verdict')).toContainText('first diverge in the attention of layer 2');
  await scene(page, 'probe');

  await page.locator('[data-layer="2"]').click();
  await expect(await column(page, 'Tensors', 'name')).toHaveText(Array(9).fill(/layers\.2\./));
});
