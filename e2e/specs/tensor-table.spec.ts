import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import {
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

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

const NATURAL = ['head', 'net/layer2/b', 'net/layer2/w', 'net/layer10/w'];
const openSmall = (page) =>
  open(
    page,
    writeFiles(
      lampList({
        'net/layer10/w': [1, 3],
        'net/layer2/w': [-4, 0, NaN, Infinity],
        'net/layer2/b': [10],
        head: [5, 5, 5],
      }),
    ),
  );
const names = (page) => rows(page, 'Tensors').locator('bdi');
const filter = (page) => page.getByRole('searchbox', { name: 'Filter by name' });
const title = (page) => inspector(page).getByRole('heading', { level: 2 });

test('rows show their figures, and sort by a column in both directions', async ({ page }) => {
  await openSmall(page);
  await expect(names(page)).toHaveText(NATURAL);
  const figures = [
    /^net\/layer2\/w\s*NaN$/,
    'float32',
    '4',
    '4',
    '16 B',
    '1',
    '-4',
    '0',
    '-2',
    '2',
    '25%',
    '1',
    '1',
    '',
  ];
  await expect(rows(page, 'Tensors').nth(2).getByRole('gridcell')).toHaveText(figures);
  await button(page, 'max').click();
  await expect(await column(page, 'Tensors', 'max')).toHaveText(['10', '5', '3', '0']);
  await button(page, 'max').click();
  await expect(await column(page, 'Tensors', 'max')).toHaveText(['0', '3', '5', '10']);
  await button(page, 'bytes').click();
  await expect(names(page)).toHaveText(['net/layer2/w', 'head', 'net/layer10/w', 'net/layer2/b']);
});

test('filters take words, a dtype and a regular expression', async ({ page }) => {
  await open(page, 'tf-v1-dtypes');
  await page.keyboard.press('/');
  await page.keyboard.type('INT 16');
  await expect(names(page)).toHaveText(['int16', 'uint16']);
  await expect(page.getByText('2 of 16 tensors')).toBeVisible();
  await button(page, 'Regular expression').click();
  await expect(page.getByText('No tensor matches')).toBeVisible();
  await filter(page).fill('^(f|c).*64$');
  await expect(names(page)).toHaveText(['complex64', 'float64']);
  await page.getByLabel('Filter by dtype').selectOption('float64');
  await expect(names(page)).toHaveText(['float64']);
});

test('a bad or endless regular expression is explained, and the table recovers @slow', async ({ page }) => {
  await open(page, writeFiles(lampList({ [`${'a'.repeat(60)}!`]: [1], b: [2] })));
  await button(page, 'Regular expression').click();
  await filter(page).fill('(');
  await expect(page.getByRole('alert')).toContainText('Invalid regular expression');
  await filter(page).fill('(a+)+$');
  await expect(page.getByRole('alert')).toContainText('was stopped');
  await filter(page).fill('^b');
  await expect(names(page)).toHaveText(['b']);
  await expect(page.getByRole('alert')).toBeHidden();
});

test('the tree totals its groups, which fold by click and by key', async ({ page }) => {
  await openSmall(page);
  await choose(page, 'Tree');
  await expect(names(page)).toHaveText(['head', 'net', 'layer2', 'b', 'w', 'layer10/w']);
  await expect(await column(page, 'Tensors', 'values')).toHaveText(['3', '7', '5', '1', '4', '2']);
  await names(page).getByText('net').click();
  await expect(names(page)).toHaveText(['head', 'net']);
  await page.keyboard.press('ArrowRight');
  await expect(names(page)).toHaveCount(6);
});

test('keys reach every row, and the place is kept across tabs @slow', async ({ page }) => {
  await open(page, writeFiles(lampList(Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`t${i}`, [i]])))));
  await grid(page, 'Tensors').press('ArrowDown');
  await expect(title(page)).toHaveText('t1');
  await page.keyboard.press('End');
  await expect(title(page)).toHaveText('t499');
  await page.keyboard.press('Shift+ArrowUp');
  await expect(page.getByText('2 selected')).toBeVisible();
  expect(await rows(page, 'Tensors').count()).toBeLessThan(50);
  await showTab(page, 'Files');
  await showTab(page, 'Tensors');
  await expect(names(page).getByText('t498')).toBeInViewport();
});

test('a click selects the row that is shown, though a new order is on its way', async ({ page }) => {
  await openSmall(page);
  const name = await names(page).last().textContent();
  await grid(page, 'Tensors').evaluate(async (table) => {
    table.querySelector('[aria-sort] button').click();
    await Promise.resolve();
    table.querySelector('[role=rowgroup] [role=row]:last-child').click();
  });
  await expect(names(page).first()).toHaveText(name);
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText(name);
});

test('a name is copied whole, and the CSV holds the filtered rows', async ({ page }) => {
  await openSmall(page);
  await choose(page, 'Tree');
  await names(page).getByText('layer10/w', { exact: true }).click();
  await page.keyboard.press('ControlOrMeta+c');
  await expectCopied(page, 'net/layer10/w');
  await selectTensor(page, 'head');
  await button(inspector(page), 'Copy the name').click();
  await expectCopied(page, 'head');
  await filter(page).fill('/w');
  expect((await saved(page, 'CSV')).bytes.toString().trim().split('\r\n').slice(1)).toEqual([
    'net/layer2/w,float32,[4],4,16,1,-4,0,-2,2,1,1,1,4,net/layer2/w',
    'net/layer10/w,float32,[2],2,8,1,1,3,2,1,0,0,0,2,net/layer10/w',
  ]);
});

test('a tidied name is shown, and the stored one can be found and copied', async ({ page }) => {
  const stored = 'save_counter/.ATTRIBUTES/VARIABLE_VALUE';
  await open(page, 'tf-v2-object-graph');
  await filter(page).fill(stored);
  await expect(names(page)).toHaveText(['save_counter']);
  await selectTensor(page, 'save_counter');
  await expect(inspector(page)).toContainText(`Stored as ${stored}`);
  await button(page, 'Copy the stored name').click();
  await expectCopied(page, stored);
});

test('a tied tensor names its twin', async ({ page }) => {
  const [embedding, head] = madeCase('pytorch-views').expected.tensors;
  await open(page, 'pytorch-views');
  await expect(rows(page, 'Tensors').filter({ hasText: head.name }).getByTitle(`Tied to ${embedding.name}`)).toHaveText(
    'tied',
  );
  await selectTensor(page, head.name);
  await button(inspector(page), embedding.name).click();
  await expect(title(page)).toHaveText(embedding.name);
});

test('the table fits a window of 900 px, with whole shapes', async ({ page }) => {
  await page.setViewportSize({ width: 900, height: 700 });
  await open(page, sparseLamp({ kernel: { dims: [3, 3, 512, 512] }, embedding: { dims: [50257, 64] } }));
  const shapes = (await column(page, 'Tensors', 'shape')).locator('span');
  await expect(shapes).toHaveText(['50257×64', '3×3×512×512']);
  await page.evaluate(() => document.fonts.ready);
  for (const element of [grid(page, 'Tensors'), ...(await shapes.all())])
    expect(await element.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
});
