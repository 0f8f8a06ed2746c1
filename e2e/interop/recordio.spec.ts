import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openDialog, runDialog, salvage } from '../support/convert';
import { casePaths, chooseFiles, expect, test, waitForState } from '../support/page';
import { converted, expectedOf, expectTensors } from './cases';
import { pythonScript } from './library';

const dmlc = pythonScript('rest', 'records.py');

const columnOf = (path: string, column: number) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t').at(column) ?? '');

/** dmlc's writer must give the same bytes, and tell the offsets that the .idx has. */
async function expectAsDmlcWrites(rec: string, idx: string) {
  const rewritten = await dmlc('rewrite', rec);
  expect(rewritten).toMatchObject({ identical: true, offsets: columnOf(idx, 1).map(Number) });
  return rewritten;
}

for (const name of ['safetensors-dtypes', 'lamp-scalars-empty']) {
  test(`libdmlc and safetensors read the tensors of ${name}`, async ({ page }) => {
    const [idx, rec] = await converted(page, name, 'recordio');
    await expectAsDmlcWrites(rec, idx);
    expectTensors(await dmlc('load_tensors', rec), expectedOf(name).tensors);
  });
}

test('tensors that have the magic are split as libdmlc splits them', async ({ page }) => {
  const source = test.info().outputPath('magics.safetensors');
  const tensors = await dmlc('save_magics', source);
  await chooseFiles(page, [source]);
  await waitForState(page, 'ready');
  const dialog = await openDialog(page, 'recordio');
  const [idx, rec] = (await runDialog(page, test.info().outputPath('saved'))).sort();
  const { exceptCounter } = await expectAsDmlcWrites(rec, idx);
  expect(exceptCounter).toBeGreaterThan(128);
  await expect(dialog).toContainText(`at ${exceptCounter} places`);
  expectTensors(await dmlc('load_tensors', rec), tensors);
});

for (const name of ['recordio-garbage-middle', 'recordio-truncated']) {
  test(`libdmlc reads every whole record of ${name} from the repaired copy`, async ({ page }) => {
    const [idx, rec] = await converted(page, name, 'recordio', salvage);
    const { sha256, exceptCounter } = expectedOf(name).records;
    expect(await expectAsDmlcWrites(rec, idx)).toMatchObject({ sha256, exceptCounter });
  });
}

test('pictures come out of a .rec under their names, and go back in with a label for each folder', async ({ page }) => {
  const [source, , list] = casePaths('recordio-images-jpeg');
  const names = new Map(columnOf(list, 0).map((id, line) => [Number(id), columnOf(list, -1)[line]]));
  const pictures = (await dmlc('load_pictures', source)).map(({ id, format, sha256 }) => ({
    name: names.get(id),
    format,
    sha256,
  }));
  const folder = test.info().outputPath('pictures');
  const [zip] = await converted(page, 'recordio-images-jpeg', 'zip');
  expect(await dmlc('unzip_pictures', zip, folder)).toEqual(pictures);

  rmSync(join(folder, 'labels.csv'));
  await page.reload();
  await chooseFiles(page, [folder]);
  await openDialog(page, 'recordio');
  const [idx, lst, rec] = (await runDialog(page, test.info().outputPath('packed'))).sort();
  await expectAsDmlcWrites(rec, idx);
  const sorted = pictures.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const folders = [...new Set(sorted.map(({ name }) => dirname(name)))];
  expect(columnOf(lst, -1)).toEqual(sorted.map(({ name }) => name));
  expect(await dmlc('load_pictures', rec)).toEqual(
    sorted.map(({ name, ...picture }, id) => ({ id, label: folders.indexOf(dirname(name)), ...picture })),
  );
});
