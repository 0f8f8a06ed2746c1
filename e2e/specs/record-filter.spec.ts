import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { recordPart } from '../../src/testing/built-files';
import { DEFECTIVE_SET } from '../../src/testing/image-records';
import { audit } from '../support/axe';
import { reportOfCommand, tensorglass } from '../support/command';
import { convertTo } from '../support/convert';
import { writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import { button, choose, column, enter, grid, open, rows, section, showTab } from '../support/views';

const filterBox = (page) => page.getByRole('searchbox', { name: 'Filter records' });
const title = (page) => page.getByRole('heading', { name: /^Record \d/ });
const expectShown = async (page, ...numbers) =>
  expect(await column(page, 'Records', 'number')).toHaveText(numbers.map(String));

test('records are filtered and sorted, and stay so behind another tab', async ({ page }) => {
  await open(page, writeFiles(DEFECTIVE_SET));
  await page.keyboard.press('/');
  await page.keyboard.type('img label<1');
  await expectShown(page, 0, 2, 5, 6);
  await expect(page.getByText('4 of 8 records')).toBeVisible();
  await button(grid(page, 'Records'), 'name').click();
  await expectShown(page, 5, 2, 0, 6);
  await expect(title(page)).toHaveText('Record 5');
  await grid(page, 'Records').press('ArrowDown');
  await expect(title(page)).toHaveText('Record 2');
  await audit(page, 'filtered records');

  await showTab(page, 'Files');
  await showTab(page, 'Records');
  await expectShown(page, 5, 2, 0, 6);
  await expect(grid(page, 'Records').getByRole('row', { selected: true })).toContainText('IMG9');
  await enter(page, 'Go to record', '6');
  await expect(grid(page, 'Records').getByRole('row', { selected: true })).toContainText('owl');
  await filterBox(page).fill('lable:1');
  await expect(page.getByRole('alert')).toContainText('Records have no "lable"');

  await open(page, writeFiles({ 'other.rec': recordPart('one line') }));
  await expect(await column(page, 'Records', 'text')).toHaveText(['one line']);
  await expect(filterBox(page)).toHaveValue('');
});

test("a label's bar filters the gallery, and Extract and Copy take what is shown @slow", async ({ page }, {
  outputDir,
}) => {
  await open(page, writeFiles(DEFECTIVE_SET));
  await choose(page, 'Gallery');
  const tiles = page.getByRole('listbox', { name: 'Gallery' }).getByRole('option');
  await button(page, 'Label 0: 3 records').click();
  await expect(tiles).toHaveCount(3);
  await button(page, 'Label 1: 3 records').click();
  await expect(tiles).toHaveText([/1label 1$/, /4label 1$/, /7label 1$/]);
  await tiles.nth(1).click();
  await expect(title(page)).toHaveText('Record 4');
  await audit(page, 'filtered gallery');

  const zip = readFileSync((await convertTo(page, 'zip', outputDir))[0], 'latin1');
  expect(zip).toContain('dog/img2.png');
  expect(zip).not.toContain('cat/');
  await page.keyboard.press('Escape');
  const index = (await convertTo(page, 'recordio', outputDir)).find((path) => path.endsWith('.idx'));
  expect(readFileSync(index!, 'utf8').match(/^\d+/gm)).toEqual(['7', '4', '1']);
  await page.keyboard.press('Escape');
  await button(page, 'Label 1: 3 records').click();
  await expect(tiles).toHaveCount(8);
});

test('the dataset check finds broken images and duplicates, and each finding is a filter', async ({ page }) => {
  await open(page, writeFiles(DEFECTIVE_SET));
  await button(page, 'Check dataset').click();
  const found = section(page, 'Dataset check');
  await expect(found.getByRole('button')).toHaveText(['1 cut image', '2 that are no images', '2 duplicates']);
  await expect(found).toContainText('Pixels were not decoded');
  await button(found, '2 duplicates').click();
  await expect(await column(page, 'Records', 'check')).toHaveText(['same as 0', 'same as 1']);
  await audit(page, 'dataset check');
  await showTab(page, 'Health');
  await expect(page.getByText('1 image that is cut short: record 2')).toBeVisible();
});

test('the command checks a dataset only when asked, and copies what is sound', async () => {
  const { outputDir } = test.info();
  const [file] = writeFiles(DEFECTIVE_SET);
  expect(await tensorglass(['check', file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('the records were not checked'),
  });
  const { status, report } = await reportOfCommand(['check', '--dataset', file]);
  expect([status, report.checkpoints[0].dataset?.flaws.cut.records]).toEqual([1, [2]]);
  await tensorglass([
    'convert',
    file,
    '--to',
    'recordio',
    '--where',
    '-is:cut|no-image',
    '--name',
    'sound',
    '--out',
    outputDir,
  ]);
  const check = ['check', '--dataset', `${outputDir}/sound.rec`];
  expect(await tensorglass(check)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('5 images are well formed'),
  });
  expect((await tensorglass([...check, '--strict'])).status).toBe(1);
});

test('ten million records are filtered and sorted, and long work can be cancelled @slow', async ({ page }) => {
  test.slow();
  const same = Buffer.alloc(12 * 9_999_999, recordPart('word'));
  await open(page, writeFiles({ 'many.rec': Buffer.concat([same, recordPart('the last')]) }));
  await button(page, 'Check dataset').click();
  await expect(page.getByRole('progressbar', { name: 'Checking the dataset' })).toBeVisible();
  await button(page, 'Cancel').click();
  await expect(button(page, 'Check dataset')).toBeEnabled();
  await filterBox(page).fill('last');
  await expect(page.getByRole('progressbar', { name: 'Filtering and sorting' })).toBeVisible();
  await button(page, 'Cancel').click();
  await expect(page.getByText('Filtering and sorting was cancelled')).toBeVisible();
  await filterBox(page).fill('number>0');
  await expect(page.getByText('9,999,999 of 10,000,000 records')).toBeVisible({ timeout: 30_000 });
  await button(grid(page, 'Records'), 'length').click();
  await expect(rows(page, 'Records').first()).toContainText('the last', { timeout: 30_000 });
});

test('shards are one set, whose label can be chosen, and the gallery selects by Home, End and PgDn', async ({
  page,
}) => {
  await open(page, [fileURLToPath(new URL('../corpus/datasets/photos-and-masks', import.meta.url))]);
  await expect((await column(page, 'Records', 'file')).last()).toHaveText('train-00002-of-00003');
  await page.getByLabel('Label feature').selectOption('species');
  await button(page, 'Label sea lion: 3 records').click();
  await expectShown(page, 1, 4, 7);
  await filterBox(page).fill('label:dog');
  await expect(page.getByText('No record passes the filter.')).toBeVisible();
  await expect(title(page)).toBeHidden();
  await filterBox(page).fill('');
  await audit(page, 'shards');

  await choose(page, 'Gallery');
  const gallery = page.getByRole('listbox', { name: 'Gallery' });
  await expect(gallery.getByRole('option')).toHaveCount(9);
  for (const [key, record] of Object.entries({ End: 8, Home: 0, PageDown: 8, PageUp: 0 })) {
    await gallery.press(key);
    await expect(title(page)).toHaveText(`Record ${record}`);
  }
});
