import { join } from 'node:path';
import { madeCase } from '../../src/testing/corpus';
import { safetensorsFile } from '../../src/testing/built-files';
import { openDialog, runDialog } from '../support/convert';
import { writeFiles } from '../support/disk-files';
import { launch } from '../support/launcher';
import { expect, test, waitForState } from '../support/page';
import { boxOf, button, choose, enter, expectCopied, grid, inspector, open, section, showTab } from '../support/views';

test.use({ viewport: { width: 1280, height: 720 }, permissions: ['clipboard-read', 'clipboard-write'] });

const LORA = madeCase('lora-plain').folder;

/** A tensor whose values count up from `first`. */
function counting(shape, first = 0) {
  const values = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => first + at);
  return { dtype: 'F32', shape, data: values };
}

async function expectFormatWhole(page) {
  const facts = page.getByRole('banner').getByText(/^safetensors · /);
  expect(await facts.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
}

test('a reshape, a selection and the full page survive other tabs and steps', async ({ page }) => {
  const step = (first) => safetensorsFile({ w: counting([4, 6], first) });
  await open(page, writeFiles({ 'model-1.safetensors': step(100), 'model-2.safetensors': step(200) }));
  await expect(grid(page, 'Values')).toBeInViewport();
  await expectFormatWhole(page);
  await enter(page, 'Reshape', '2, 2, 6');
  await enter(page, 'Select', '1, 0, 2:4');
  await showTab(page, 'Files');
  await showTab(page, 'Tensors');
  const selected = grid(page, 'Values').getByRole('gridcell', { selected: true });
  await expect(selected).toHaveText(['214', '215']);

  await button(page, 'Full page').click();
  await page.keyboard.press('[');
  const full = page.getByRole('dialog', { name: 'Values, on the full page' });
  await expect(full).toContainText('model-1');
  await expect(selected).toHaveText(['114', '115']);
  const field = page.getByRole('textbox', { name: 'Select' });
  await field.fill('0, 0');
  await page.keyboard.press('Escape');
  await expect(field).toHaveValue('[1, 0, 2:4]');
  await expect(full.getByRole('grid')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(full).toBeHidden();
});

test('the heat map and the tiles take keys, and a paging button keeps the focus', async ({ page }) => {
  await open(page, writeFiles({ 'a.safetensors': safetensorsFile({ 'conv.weight': counting([300, 2, 2, 2]) }) }));
  await choose(page, 'Heat map');
  await page.getByRole('img', { name: 'Heat map' }).press('Control+c');
  await expectCopied(page, '0\t1\n2\t3\n');

  await choose(page, 'Kernels');
  const tiles = page.getByRole('img', { name: 'Kernels' });
  for (const key of ['End', 'ArrowUp', 'Shift+ArrowRight']) await tiles.press(key);
  await expect(section(page, 'Values').locator('figcaption')).toHaveText('[298, 1, 0, 1] : 2389');
  await tiles.press('Control+c');
  await expectCopied(page, '2388\t2389\n2390\t2391\n');

  await tiles.press('Home');
  await button(page, 'Next outputs').click();
  await button(page, 'Previous outputs').press('Enter');
  await expect(button(page, 'Previous outputs')).toBeDisabled();
  await expect(button(page, 'Previous outputs')).toBeFocused();
});

test('while comparing, a cell of the model opens its pair', async ({ page }) => {
  await open(page, [join(LORA, 'base')]);
  await page.getByTestId('compare-files').setInputFiles(join(LORA, 'oracle/merged.safetensors'));
  await expect(grid(page, 'Compared tensors')).toBeVisible();
  await waitForState(page, 'ready');
  await showTab(page, 'Model');
  await page.getByRole('application').first().focus();
  await page.keyboard.press('ArrowDown');
  const name = (await page.locator('.map-caption').innerText()).split(/[\s:]/)[0];
  await page.keyboard.press('Enter');
  await expect(page.getByRole('tab', { name: 'Compare' })).toHaveAttribute('aria-selected', 'true');
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText(name);
  await expect(grid(page, 'Compared tensors').getByRole('row', { selected: true })).toBeInViewport();
});

test("under the launcher, choosing a folder keeps the dialog and the launcher's scan", async ({ page }, info) => {
  await page.goto((await launch(page, join(LORA, 'base'))).address);
  await waitForState(page, 'ready');
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill('nan:0');
  const dialog = await openDialog(page, 'huggingface');
  await dialog.getByRole('combobox', { name: 'Tensors' }).selectOption('filter');
  await page.getByTestId('status').evaluate((status) => {
    new MutationObserver(() => (document.body.dataset.rescanned = '')).observe(status, { attributes: true });
  });
  await dialog.getByTestId('partner-folder').setInputFiles(join(LORA, 'adapter'));
  await expect(dialog).toContainText("The adapter's update is added");
  await dialog.getByLabel('Take the config and the tokenizer').check();
  await dialog.getByTestId('like-folder').setInputFiles(join(LORA, 'base'));
  await expect(dialog.getByLabel('Model to take the config from')).toHaveValue('other');
  expect(await runDialog(page, info.outputPath('merged'))).toContainEqual(expect.stringMatching(/model.safetensors$/));
  await expect(page.locator('body')).not.toHaveAttribute('data-rescanned');
  await expect(page.getByText('Not following')).toBeHidden();
});

test('the header, the headings and the dialog fit', async ({ page }) => {
  await open(page, [join(LORA, 'base')]);
  await expectFormatWhole(page);

  const heading = grid(page, 'Tensors').getByRole('columnheader', { name: 'name' });
  await heading.click({ position: { x: (await boxOf(heading)).width - 20, y: 10 } });
  await expect(heading).toHaveAttribute('aria-sort', 'descending');

  await page.setViewportSize({ width: 390, height: 700 });
  const dialog = await openDialog(page, 'huggingface');
  for (const one of await dialog.locator('.convert-actions button').all())
    await expect(one).toBeInViewport({ ratio: 1 });
  await expect(dialog).toContainText('Choose a LoRA');
  await expect(dialog).not.toContainText(/to PyTorch|to TensorFlow|Tidy|Repair|Fill missing|optimizer/);
});
