import { expect, exportReport, openDemo, test } from '../support/page';
import { scene } from './scenes';

const CULPRIT = 'model.layers.1.mlp.down_proj.weight';

test('a run: the verdict names the first trouble, and leads to it', async ({ page }) => {
  await openDemo(page, 'run');
  const head = page.getByTestId('history');
  await expect(head).toHaveAttribute('data-state', 'done');
  await expect(head).toContainText(`${CULPRIT} starts to blow up at step 125, and has NaN from step 175.`);
  await expect(page.getByRole('img', { name: 'Recorded loss' })).toBeVisible();
  await expect(page.getByLabel('Tensor history').getByRole('row', { name: /^175 / })).toContainText('23.9');
  await scene(page, 'run');
  expect((await exportReport(page)).history.events[0]).toMatchObject({ kind: 'blow-up', tensor: CULPRIT, step: 125 });

  await head.getByRole('button').click();
  await expect(page).toHaveTitle(/checkpoint-125/);
  await expect(page.getByLabel('Inspector')).toContainText(CULPRIT);

  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByRole('button', { name: 'Compare with step 100' }).click();
  await expect(page.getByRole('grid', { name: 'Compared tensors' }).getByRole('row').nth(1)).toContainText(CULPRIT);
});
