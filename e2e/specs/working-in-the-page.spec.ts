import { AxeBuilder } from '@axe-core/playwright';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { reportOfCommand, tensorglass } from '../support/command';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { casePaths, dropFiles, expect, openDemo, test, waitForState } from '../support/page';
import {
  boxOf,
  button,
  choose,
  column,
  expectCopied,
  grid,
  inspector,
  open,
  rows,
  saved,
  selectTensor,
  showTab,
} from '../support/views';

test.use({ permissions: ['clipboard-read', 'clipboard-write'], viewport: { width: 1280, height: 800 } });

const heading = (page, name) => grid(page, 'Tensors').getByRole('columnheader', { name, exact: true });
const expectAccessible = async (page) => expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
const cutOff = (cells) => cells.evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);

test('at 1280 px a Llama name is whole, and so is a long shape', async ({ page }) => {
  const dims = [8, 14, 14, 3, 3, 16, 16];
  await open(page, sparseLamp({ 'model.layers.31.post_attention_layernorm.weight': { dims, last: [1] } }));
  await expect(rows(page, 'Tensors')).toHaveCount(1);
  expect(await cutOff(rows(page, 'Tensors').locator('.clip'))).toBe(0);
  expect(await cutOff(grid(page, 'Tensors'))).toBe(0);
  await expect(page.getByRole('button', { name: /^Choose the columns \(\d are hidden\)/ })).toBeVisible();
});

test('columns are resized, hidden and pinned, and stay so @slow', async ({ page }) => {
  await openDemo(page, 'sharded');
  const { x, y, width } = await boxOf(heading(page, 'dtype'));
  await page.mouse.move(x + width - 2, y + 12);
  await page.mouse.down();
  await page.mouse.move(x + width + 38, y + 12, { steps: 3 });
  await page.mouse.up();
  await page.getByRole('button', { name: 'Choose the columns' }).first().click();
  await page.getByRole('checkbox', { name: 'max', exact: true }).uncheck();
  await page.getByLabel('Pin std').check();
  await expectAccessible(page);

  await page.reload();
  await waitForState(page, 'ready');
  await expect(grid(page, 'Tensors').getByRole('columnheader').nth(1)).toHaveText('std');
  await expect(heading(page, 'max')).toBeHidden();
  expect(Math.abs((await boxOf(heading(page, 'dtype'))).width - width - 40)).toBeLessThan(2);
  await page.getByRole('button', { name: 'Choose the columns' }).first().click();
  await button(page, 'Reset the columns').click();
  await expect(heading(page, 'max')).toBeVisible();
});

test('conditions filter the table and ls alike, and Enter selects the first match', async ({ page }) => {
  const paths = writeFiles(lampList({ 'a.bias': [NaN], 'b.weight': [1, 2], 'c.weight': [NaN, 1], 'd.weight': [NaN] }));
  await open(page, paths);
  await page.keyboard.press('/');
  await page.keyboard.type('nan>0 -bias');
  await page.keyboard.press('Enter');
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText('c.weight');
  await expect(grid(page, 'Tensors')).toBeFocused();
  await page.keyboard.press('Shift+ArrowDown');
  await expect(page.getByText('2 selected')).toBeVisible();
  // Another order moves the rows, and not what is copied.
  await heading(page, 'name').getByRole('button').click();
  await grid(page, 'Tensors').press('Control+c');
  await expectCopied(page, 'c.weight\nd.weight');

  const { report } = await reportOfCommand(['ls', paths[0], '--filter', 'nan>0 -bias']);
  expect(report.checkpoints[0].tensors.map(({ name }) => name)).toEqual(['c.weight', 'd.weight']);
  expect((await tensorglass(['ls', paths[0], '--filter', 'nan>0'])).stdout).toContain('takes 3 of 4 tensors');
  expect(await tensorglass(['ls', paths[0], '--filter', 'nam>0'])).toMatchObject({ status: 2 });
});

test('the tree opens down to the selected row', async ({ page }) => {
  const names = indices(300).map((at) => `net.block${at % 30}.unit${at}.w`);
  await open(page, writeFiles(lampList(Object.fromEntries(names.map((name, at) => [name, [at, 1]])))));
  await page.keyboard.press('Control+k');
  await page.keyboard.type('unit299');
  await page.keyboard.press('Enter');
  await expect(inspector(page)).toContainText('net.block29.unit299.w');
  await expect(grid(page, 'Tensors')).toBeFocused();
  await choose(page, 'Tree');
  await expect(grid(page, 'Tensors').getByRole('row', { selected: true })).toContainText('unit299.w');
});

test('CSV has the names on screen too', async ({ page }) => {
  await open(page, 'pytorch-training-checkpoint');
  expect(String((await saved(page, 'CSV')).bytes)).toMatch(
    /^optimizer.state.6.step,.*,optimizer.state.model.classifier.bias.step\r?$/m,
  );
});

test('change bars are in proportion', async ({ page }) => {
  await open(page, writeFiles(lampList({ far: [1, 2], near: [2, 4] })));
  const later = Object.entries(lampList({ far: [2, 4], near: [2.2, 4.4] })).map(([name, bytes]) => [
    `b/${name}`,
    bytes,
  ]);
  await page.getByTestId('compare-files').setInputFiles(writeFiles(Object.fromEntries(later)));
  const bars = (await column(page, 'Compared tensors', 'change')).getByRole('img');
  await expect(bars).toHaveCount(2);
  expect((await boxOf(bars.nth(1))).width / (await boxOf(bars.nth(0))).width).toBeCloseTo(0.1, 1);
});

test('a file of metadata opens on it, and a token is found among 250,000 @slow', async ({ page }) => {
  const tokens = [...indices(250_000).map((at) => `Ġthe${at}`), 'Ġthe', '', ' '];
  const list = { tensors: [], location: 'none', byteOffset: 0, byteLength: 0 };
  await open(
    page,
    writeFiles({ state: JSON.stringify({ model: list, tokens, eps: Math.fround(1e-5), blank: '' }), none: '' }),
  );
  await expect(page.getByRole('region', { name: 'Metadata' })).toContainText('eps1e-5blank""');
  await page.keyboard.press('/');
  await page.keyboard.type(' the');
  const matches = page.getByRole('region', { name: 'Matches' });
  await expect(matches.getByRole('listitem').first()).toHaveText('tokens › 250000Ġthe');
  await expect(matches.getByRole('status')).toHaveText('250,001 matches');
  await expectAccessible(page);
  await page.getByRole('searchbox').fill('250002');
  await expect(matches.getByRole('listitem')).toHaveText(['tokens › 250002" "']);
});

test('Ctrl-K reaches a step, a tab and an action, and each view keeps its state @slow', async ({ page }) => {
  const goTo = async (text) => {
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox', { name: 'Tensor, step, tab or action' }).fill(text);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog', { name: 'Go to' })).toBeHidden();
  };
  await open(page, 'trainer-blow-up');
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('option', { name: 'lm_head.weight' })).toBeAttached();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await goTo('step 75');
  await expect(page).toHaveTitle(/checkpoint-75/);
  await goTo('metad');
  await button(page, 'trainer_state.json').click();
  await page.getByText('train_batch_size').scrollIntoViewIfNeeded();
  await goTo('convert');
  await page.getByTestId('convert-format').selectOption('tf-v1');
  await page.keyboard.press('Escape');
  await goTo('files tab');
  await goTo('metadata');
  await expect(page.getByText('train_batch_size')).toBeInViewport();
  await page.getByTestId('convert').click();
  await expect(page.getByTestId('convert-format')).toHaveValue('tf-v1');
});

test('Back and Forward move between views, samples and drops', async ({ page }) => {
  const expectTab = (name) => expect(page.getByRole('tab', { selected: true })).toContainText(name);
  await page.getByRole('link', { name: 'A diverged run' }).click();
  await waitForState(page, 'ready');
  await showTab(page, 'Files');
  await open(page, 'lamp-loop-state');
  await expect(page).toHaveTitle(/^state/);
  expect(page.url()).not.toContain('demo');
  await page.goBack();
  await expect(page).toHaveTitle(/^diverged/);
  await expectTab('Files');
  await page.goBack();
  await expectTab('Health');
  await page.goBack();
  await waitForState(page, 'empty');
  for (const _ of indices(3)) await page.goForward();
  await expect(page).toHaveTitle(/^state/);
});

test('a link keeps the record', async ({ page }) => {
  await openDemo(page, 'recordio');
  await choose(page, 'Table');
  await rows(page, 'Records').nth(5).click();
  await expect(page).toHaveURL(/demo=recordio&record=5$/);
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Record 5' })).toBeVisible();
});

test("Cancel stops the inspector's scan too, and what the inspector scans fills its row @slow", async ({ page }) => {
  await dropFiles(
    page,
    sparseLamp({
      a: { dims: [2 ** 35] },
      b: { dims: [2 ** 35] },
      c: { dims: [2 ** 35] },
      small: { dims: [2], last: [7] },
    }),
  );
  await expect(inspector(page).getByText('Scanning this tensor')).toBeVisible();
  await button(page.getByTestId('status'), 'Cancel').click();
  await expect(inspector(page)).toContainText('Scanning this tensor was cancelled.');
  await selectTensor(page, 'small');
  await expect((await column(page, 'Tensors', 'max')).last()).toHaveText('7');
});

test('nothing lies off screen at 390 px @slow', async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await dropFiles(page, casePaths('trainer-blow-up'));
  await waitForState(page, 'ready');
  for (const tab of ['Tensors', 'Model', 'History', 'Files', 'Metadata', 'Health']) {
    await showTab(page, tab);
    const outside = await page
      .locator('.header *, [role=tab], .toolbar *')
      .evaluateAll((all) =>
        all
          .filter((one) => one.getBoundingClientRect().right > innerWidth && !one.closest('.clip'))
          .map(({ outerHTML }) => outerHTML),
      );
    expect([tab, outside]).toEqual([tab, []]);
    expect(await cutOff(page.locator('html'))).toBe(0);
  }
});
