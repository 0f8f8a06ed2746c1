import { runDialog } from '../support/convert';
import { expect, openDemo, test } from '../support/page';
import { button, open, showTab } from '../support/views';
import { scene } from './scenes';

test('a model that will not load: from the finding to a folder that does', async ({ page }, { outputDir }) => {
  await openDemo(page, 'repair');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('All 39 names have a wrapper');
  await scene(page, 'repair');
  await button(page, 'Repair…').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('The wrapper is removed from these names.');
  const paths = await runDialog(page, outputDir);
  await button(dialog, 'Close').click();

  await open(page, paths);
  await showTab(page, 'Health');
  await expect(page.getByRole('heading', { name: /Nothing wrong found/ })).toBeVisible();
});
