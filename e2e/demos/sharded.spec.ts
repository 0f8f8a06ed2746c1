import { expect, test, waitForState } from '../support/page';
import { choose, enter, inspector, rows, section, selectTensor, showTab } from '../support/views';
import { scene } from './scenes';

test('a sharded checkpoint: three files open as one, down to a single value', async ({ page }) => {
  const link = page.getByRole('link', { name: /Sharded safetensors/ });
  await expect(link).toHaveAttribute('href', '?demo=sharded');
  await scene(page, 'welcome');
  await link.click();
  await waitForState(page, 'ready');
  await expect(page).toHaveURL(/\?demo=sharded$/);
  await expect(page.getByRole('banner')).toContainText('4 files · 29 tensors');

  // The figures are those that the safetensors library gives.
  await selectTensor(page, 'embed_tokens.weight');
  await expect(inspector(page)).toContainText('bfloat16 [32, 16]');
  await expect(inspector(page).getByRole('definition').first()).toHaveText(/^-0\.147/);
  await scene(page, 'sharded');

  await page.keyboard.press('/');
  await page.keyboard.type('layers.0.mlp.');
  await expect(rows(page, 'Tensors')).toHaveCount(4);
  await selectTensor(page, 'layers.0.mlp.up_proj.weight');
  await enter(page, 'Go to index', '3, 5');
  await expect(inspector(page).locator('output')).toHaveText(/^\[3, 5\] = -0\.109/);
  await choose(page, 'Heat map');
  await page.getByRole('img', { name: 'Heat map' }).scrollIntoViewIfNeeded();
  await scene(page, 'sharded-heat');

  await showTab(page, 'Files');
  await expect(section(page, 'model-00002-of-00003.safetensors')).toContainText('layers.0.mlp.up_proj.weight');
  await page.getByRole('button', { name: 'Tensorglass' }).click();
  await expect(page).not.toHaveURL(/demo/);
});

test('a link to a sample that does not exist says so', async ({ page }) => {
  await page.goto('./?demo=nothing');
  await expect(page.getByRole('alert')).toContainText('There is no sample named "nothing"');
  await waitForState(page, 'empty');
});
