import type { Locator, Page } from '@playwright/test';
import { expect, openDemo, test } from '../support/page';
import { button, inspector, rows, section, showTab } from '../support/views';

async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 80 && !(await target.evaluate((element) => element.matches(':focus'))); presses++)
    await page.keyboard.press('Tab');
  await expect(target).toBeFocused();
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

const inspected = (page: Page) => inspector(page).getByRole('heading', { level: 2 });

test('from the empty page to a download, by keys alone', async ({ page }) => {
  await tabTo(page, page.getByRole('link', { name: /A diverged run/ }));
  await press(page, 'Enter');
  await expect(page.getByRole('heading', { name: /Read all 246 kB/ })).toBeVisible();
  await press(page, '/');
  await page.keyboard.type('q_proj');
  await expect(rows(page, 'Tensors')).toHaveCount(2);
  await tabTo(page, page.getByRole('grid', { name: 'Tensors' }));
  await press(page, 'End');
  await expect(inspected(page)).toHaveText('layers.1.attn.q_proj.weight');

  await tabTo(page, page.getByTestId('convert'));
  await press(page, 'Enter');
  await expect(page.getByTestId('convert-start')).toBeEnabled();
  await tabTo(page, page.getByTestId('convert-start'));
  await Promise.all([page.waitForEvent('download'), press(page, 'Enter')]);
  await tabTo(page, button(page, 'Close'));
  await press(page, 'Enter');
  await expect(page.getByTestId('convert')).toBeFocused();
});

test('? lists the shortcuts, and in a field both keys are text', async ({ page }) => {
  await openDemo(page, 'recordio');
  await showTab(page, 'Files');
  await press(page, '?');
  const dialog = page.getByRole('dialog', { name: 'Keyboard shortcuts' });
  await expect(dialog).toContainText('Reset the zoom');
  await press(page, 'Escape', '/', '?', '/');
  await expect(page.getByRole('searchbox', { name: 'Filter records' })).toHaveValue('?/');
  await expect(dialog).toBeHidden();
});

test('a histogram is read and zoomed', async ({ page }) => {
  await openDemo(page, 'sharded');
  const chart = page.getByRole('img', { name: /^Histogram of/ });
  const caption = page.locator('figure', { has: chart }).locator('figcaption');
  await tabTo(page, chart);
  await press(page, 'Home');
  await expect(caption).toHaveText(/^-0\.153\d* to /);
  await press(page, 'PageDown', 'PageDown');
  const [low] = (await caption.innerText()).split(' ');
  await press(page, 'Shift+PageDown', 'Enter');
  await expect(button(page, 'Reset zoom')).toBeVisible();
  await expect(caption).not.toContainText('512 values');
  await press(page, 'Home');
  expect(parseFloat(await caption.innerText())).toBeCloseTo(Number(low), 3);
  await press(page, '0');
  await expect(button(page, 'Reset zoom')).toBeHidden();
});

test('the overview and the byte map lead to a tensor @slow', async ({ page }) => {
  await openDemo(page, 'diverged');
  const overview = page.getByRole('img', { name: 'The distribution of every tensor' });
  await expect(overview.locator('.tone-error')).not.toHaveCount(0);
  await tabTo(page, overview);
  await press(page, 'ArrowRight', 'ArrowRight', 'Enter');
  await expect(inspected(page)).toHaveText('embed_tokens.weight');

  await showTab(page, 'Files');
  const file = section(page, 'diverged.safetensors');
  await expect(file.getByRole('img').locator('.region-tensor')).not.toHaveCount(0);
  await tabTo(page, file.getByRole('img'));
  await press(page, 'End');
  const [name] = (await file.locator('[aria-live]').innerText()).split(':');
  await press(page, 'Enter');
  await expect(inspected(page)).toHaveText(name);
});

test('a learning curve is read epoch by epoch @slow', async ({ page }) => {
  await openDemo(page, 'lamp');
  await showTab(page, 'Metadata');
  await tabTo(page, page.getByRole('figure').getByRole('img'));
  await press(page, 'Home');
  const epoch = page.locator('figcaption > span').first();
  const first = Number((await epoch.innerText()).split(' ').at(-1));
  await press(page, 'ArrowRight');
  await expect(epoch).toHaveText(`epoch ${first + 1}`);
});
