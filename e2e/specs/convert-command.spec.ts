import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { hostFiles } from '../../src/testing/file-host';
import { COMMAND, ended, inShell, reportOfCommand, start, tensorglass } from '../support/command';
import { openDialog, runDialog } from '../support/convert';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { casePaths, chooseFiles, expect, test, waitForState } from '../support/page';
import { button, open, rows } from '../support/views';

const place = (name: string) => test.info().outputPath(name);
const convert = (source: string, flags: string) =>
  tensorglass(['convert', source, ...flags.split(' '), '--out', place('out')]);
const reopened = async (path: string) => (await reportOfCommand(['check', '--hash', path])).report.checkpoints[0];
const hashes = (tensors) => Object.fromEntries(tensors.map(({ name, sha256 }) => [name, sha256]));

for (const format of ['lamp', 'tf-v1', 'recordio', 'safetensors', 'numpy', 'pytorch']) {
  test(`the command writes ${format} with every hash kept, and verifies it`, async () => {
    const { folder, expected } = madeCase('tf-v1-sharded');
    expect(await convert(folder, `--to ${format} --verify`)).toMatchObject({
      status: 0,
      stderr: '',
      stdout: expect.stringContaining('Verified: read back, 21 tensors'),
    });
    expect(hashes((await reopened(place('out'))).tensors)).toEqual(hashes(expected.tensors));
  });
}

test('a dry run tells the losses that only the values show, and writes nothing', async () => {
  const [source] = writeFiles(lampList({ 'a.w': [1e6], 'b.w': [1] }));
  const { status, stdout } = await convert(
    source,
    '--to safetensors --cast float16 --rename (a)\\.=\\1_ --rename w$=weight --dry-run --json',
  );
  expect([status, existsSync(place('out'))]).toEqual([0, false]);
  expect(JSON.parse(stdout).conversion).toMatchObject({
    written: false,
    files: [{ name: 'list-converted.safetensors' }],
    renamed: [
      { from: 'a.w', to: 'a_weight' },
      { from: 'b.w', to: 'b.weight' },
    ],
    notes: expect.arrayContaining([{ kind: 'loss', message: expect.stringContaining('overflow'), tensors: ['a.w'] }]),
  });
});

test('it writes over nothing, and bad usage ends with 2', async () => {
  const [source] = writeFiles({ ...lampList({ w: [1] }), 'out/list-converted.json': 'mine' });
  for (const flags of ['--to lamp', '--to lamp --dry-run']) {
    expect(await convert(source, flags)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no file is ever written over'),
    });
  }
  const { stdout } = await convert(source, '--to lamp --json');
  expect(JSON.parse(stdout)).toMatchObject({ problems: [{ code: 'not-saved' }], conversion: { written: false } });
  for (const [flags, message] of [
    ['--to onnx', 'Allowed choices are zip, safetensors'],
    ['--to lamp --shard-size 5', 'It is for safetensors'],
    ['--to numpy --rename (=x', 'Invalid regular expression'],
    ['--to numpy --drop-optimiser', 'Did you mean --drop-optimizer'],
    ['--to zip', 'is written from a RecordIO or TFRecord file'],
    ['--to recordio --content sagemaker', 'Name the tensor that is the matrix'],
  ]) {
    expect(await convert(source, flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect((await tensorglass(['convert', source, '--to', 'numpy'])).stderr).toContain('--out FOLDER');
  expect(readdirSync(place('out'))).toEqual(['list-converted.json']);
  expect(readFileSync(place('out/list-converted.json'), 'utf8')).toBe('mine');
});

test('a file gets the index that dmlc wrote for it, under the name that pairs with it', async () => {
  const [records, index] = casePaths('recordio-images-jpeg');
  const [copy] = writeFiles({ 'out/train.rec': readFileSync(records) });
  expect((await convert(copy, '--to recordio --content index')).status).toBe(0);
  const offsets = (path: string) => readFileSync(path, 'utf8').match(/\d+$/gm);
  expect(offsets(place('out/train.idx'))).toEqual(offsets(index));
});

test('a server that fails halfway is a failure, and not a tensor to leave out', async () => {
  const host = await hostFiles(dirname(sparseLamp({ first: { dims: [4] }, second: { dims: [2 ** 22] } })[0]));
  host.meddle = ({ headers: { range = '' } }, response) => {
    const [first, last] = range.match(/\d+/g)?.map(Number) ?? [];
    return first <= 2 ** 23 && 2 ** 23 <= last && Boolean(response.writeHead(403).end());
  };
  const result = await convert(`${host.url}sparse`, '--to numpy').finally(() => host.close());
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('403') });
  expect(existsSync(place('out'))).toBe(false);
});

test('Ctrl-C leaves nothing behind, not even the shards that were complete', async () => {
  const [source] = sparseLamp({ first: { dims: [4] }, second: { dims: [2 ** 27] } });
  const child = start(process.execPath, [
    COMMAND,
    'convert',
    source,
    '--to',
    'safetensors',
    '--shard-size',
    '1',
    '--out',
    place('out/deep'),
  ]);
  const result = ended(child);
  const drafts = () => (existsSync(place('out/deep')) ? readdirSync(place('out/deep')).length : 0);
  await expect.poll(drafts, { intervals: [5] }).toBe(2);
  child.kill('SIGINT');
  expect([(await result).status, existsSync(place('out'))]).toEqual([130, false]);
});

test('a full disk ends in a message, and leaves nothing behind', async () => {
  const [source] = sparseLamp({ fits: { dims: [4] }, large: { dims: [2 ** 20] } });
  mkdirSync(place('disk'));
  // A disk of 1 MB, which only this shell sees.
  const onSmallDisk = (line: string) => [
    '-rm',
    'sh',
    '-c',
    `mount -t tmpfs -o size=1m none "$0" && ${line}`,
    place('disk'),
  ];
  test.skip(spawnSync('unshare', onSmallDisk('true')).status !== 0, 'This system lets no user mount a file system.');
  const line = '"$@" --to safetensors --shard-size 1 --out "$0" >/dev/null; echo "$? [$(ls -A "$0")]"';
  expect(
    await ended(start('unshare', [...onSmallDisk(line), process.execPath, COMMAND, 'convert', source])),
  ).toMatchObject({
    stdout: '1 []\n',
    stderr: expect.stringContaining('the disk is full. Nothing was saved.'),
  });
});

test.describe('the copied command writes the same bytes as the dialog @slow', () => {
  test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

  /** `cwd` is the folder that was opened, or that has the files. */
  async function expectSameBytes(page: Page, dialog: Locator, cwd: string) {
    const paths = await runDialog(page, place('page'));
    await page.evaluate(() => navigator.clipboard.writeText(''));
    await button(dialog, 'Copy as command').click();
    const copied = () => page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(copied).toMatch(/^tensorglass convert /);
    const before = readdirSync(cwd);
    expect(await inShell(await copied(), { cwd })).toMatchObject({ status: 0 });
    const written = readdirSync(cwd).filter((name) => !before.includes(name));
    expect(written.sort()).toEqual(paths.map((path) => basename(path)).sort());
    for (const path of paths)
      expect(readFileSync(path).equals(readFileSync(join(cwd, basename(path)))), path).toBe(true);
  }

  test('for names with quotes and spaces, a selection and the order of the table', async ({ page }) => {
    const files = lampList({ "it's $HOME": [1, 2], 'left out': [3], '-a "b" `c`!': [4, 5, 6] });
    const paths = writeFiles({ 'in/-my "best" model\'s list': files.list, 'in/list.data': files['list.data'] });
    await open(page, paths);
    await rows(page, 'Tensors').nth(0).click();
    await rows(page, 'Tensors')
      .nth(1)
      .click({ modifiers: ['Control'] });
    const dialog = await openDialog(page, 'lamp');
    await dialog.getByRole('textbox', { name: 'Name', exact: true }).fill("Ann's $1 copy");
    await dialog.getByRole('combobox', { name: 'Tensors' }).selectOption('selection');
    await dialog.getByLabel("Use the table's order").check();
    await dialog.getByLabel('Rename: pattern').fill('(?<= )(["$])');
    await dialog.getByLabel('Rename: replacement').fill("k='\\1' $1");
    await expect(dialog.getByLabel('New names')).toContainText("it's k='$' $HOME");
    await expectSameBytes(page, dialog, dirname(paths[0]));
  });

  test('for a step among others, with a filter and every change', async ({ page }) => {
    cpSync(madeCase('tf-v1-training-folder').folder, place('in/my run'), { recursive: true });
    await chooseFiles(page, [place('in/my run')]);
    await waitForState(page, 'ready');
    await page.getByRole('combobox', { name: 'Checkpoint' }).selectOption({ index: 0 });
    await waitForState(page, 'ready');
    await page.keyboard.press('/');
    await page.keyboard.type('e');
    const dialog = await openDialog(page, 'tf-v1');
    await dialog.getByRole('combobox', { name: 'Tensors' }).selectOption('filter');
    await dialog.getByLabel('Drop optimizer state').check();
    await dialog.getByLabel('Cast floats').selectOption('float64');
    await button(dialog, 'TensorFlow to PyTorch').click();
    await dialog.getByLabel('Permute: axes').fill('-1,0');
    for (const label of ['Slices', 'Files']) await dialog.getByRole('textbox', { name: label }).fill('2');
    await expectSameBytes(page, dialog, place('in/my run'));
  });

  for (const format of ['zip', 'recordio']) {
    test(`for some records, to ${format}`, async ({ page }) => {
      cpSync(madeCase('recordio-images-jpeg').folder, place('in'), { recursive: true });
      await open(page, casePaths('recordio-images-jpeg'));
      const dialog = await openDialog(page, format);
      await dialog.getByRole('textbox', { name: 'Records' }).fill('0-2, 20-');
      await expectSameBytes(page, dialog, place('in'));
    });
  }

  test('for a folder of images', async ({ page }) => {
    writeFiles({
      'in/my pets/cat/a.jpg': Buffer.from('ffd8ffe0', 'hex'),
      'in/my pets/dog/b.jpg': Buffer.from('ffd8ffe1', 'hex'),
      'in/my pets/notes.txt': 'none',
    });
    await chooseFiles(page, [place('in/my pets')]);
    await waitForState(page, 'failed');
    await expectSameBytes(page, await openDialog(page, 'recordio'), place('in/my pets'));
  });
});
