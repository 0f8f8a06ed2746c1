import { expect, openDemo, test } from '../support/page';
import { choose, enter, saved, section, showTab } from '../support/views';
import { scene } from './scenes';

test('an image .rec: from the gallery to one saved picture', async ({ page }) => {
  await openDemo(page, 'recordio');
  await expect(page.getByRole('banner')).toContainText('120 records');
  await expect(section(page, 'Labels').getByRole('listitem')).toHaveCount(5);
  await choose(page, 'Gallery');
  await enter(page, 'Go to record', '2');
  const picked = page.getByRole('listbox', { name: 'Gallery' }).getByRole('option', { selected: true });
  await expect(picked).toHaveAttribute('title', 'star/star_023.jpg');
  await expect(picked).toContainText('label 1');
  await expect(picked.getByRole('img')).not.toHaveJSProperty('naturalWidth', 0);
  await scene(page, 'records');

  // The place is kept through a look at another tab.
  await showTab(page, 'Files');
  await showTab(page, 'Records');
  await expect(picked).toHaveAttribute('title', 'star/star_023.jpg');
  const { name, bytes } = await saved(page, 'Save image');
  expect([name, bytes.toString('hex', 0, 3)]).toEqual(['star_023.jpg', 'ffd8ff']);
});
