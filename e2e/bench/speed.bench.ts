// The page's speed and memory. `npm run bench -- -g gguf` runs those whose title matches.
import { basename, dirname } from 'node:path';
import { test, type Page } from '@playwright/test';
import { hostFiles } from '../../src/testing/file-host';
import { openDialog } from '../support/convert';
import { waitForState } from '../support/page';
import { emptyPageScripts } from '../support/script-size';
import { grid } from '../support/views';
import { ceiling, drop, inApp, inBarePage, scanning, timeTo, setUpBrowser } from './browser';
import { input, python, tensorflow } from './inputs';
import { memoryGrowth, peakMegabytes, processorSeconds } from './resources';
import { medians, show } from './rounds';
import { inUninspectedPage } from './uninspected';

setUpBrowser();

const library =
  (framework: string, [path]: string[]) =>
  () =>
    python('scan_safetensors', path, framework);
const scanGrowth = (paths: string[]) => () => inApp((page) => memoryGrowth(() => drop(page, paths)));
const onLinuxOnly = () => test.skip(process.platform !== 'linux', 'Memory is read from /proc.');

for (const [dtype, min] of Object.entries({ float32: 3, bfloat16: 5 })) {
  test(`scan: 4 GiB of ${dtype}`, async () => {
    const paths = await input(`${dtype}-4-gib`);
    const time = await medians({
      page: scanning(paths),
      ceiling: ceiling(paths),
      NumPy: library('numpy', paths),
    });
    show('times the ceiling', time.page / time.ceiling, { max: 1.7 });
    show('times NumPy', time.NumPy / time.page, { min });
  });
}

for (const dtype of ['float32', 'bfloat16']) {
  // The same values as vectors have no rows or columns to sum. The first stays a matrix, so the inspector draws the same.
  test(`findings: rows and columns of 1 GiB of ${dtype}`, async () => {
    const time = await medians(
      { matrices: scanning(await input(dtype)), vectors: scanning(await input(`${dtype}-flat`)) },
      9,
    );
    show('cost, %', 100 * (time.matrices / time.vectors - 1), { max: 15 });
  });
}

test('scan: 10 GiB of float32', async () => {
  const paths = await input('float32-10-gib');
  const time = await medians({ page: scanning(paths), ceiling: ceiling(paths) });
  show('of the ceiling', time.ceiling / time.page);
});

async function againstSafetensors(names: string[], target = {}) {
  const contestants = {};
  for (const name of ['float32', ...names]) contestants[name] = scanning(await input(name));
  const time = await medians<string>(contestants);
  for (const name of names) show(`${name}: of its speed`, time.float32 / time[name], target);
}

test('formats: 1 GiB, against safetensors', () => againstSafetensors(['lamp', 'pytorch', 'dcp'], { min: 0.9 }));

test('layouts: 1 GiB, against plain safetensors', () =>
  againstSafetensors(['half-nan', 'transposed', 'tf-v1-columns', 'one-tensor']));

for (const name of ['tf-v1', 'tf-v2', 'tf-v1-varints']) {
  test(`tensorflow: ${name}`, async () => {
    const paths = await input(name);
    const prefix = paths[0].replace(/(?<=\.ckpt).*/, '');
    const time = await medians({ page: scanning(paths), TensorFlow: () => tensorflow('read', prefix) });
    show('times TensorFlow', time.TensorFlow / time.page, name.endsWith('varints') ? {} : { min: 1 });
  });
}

for (const name of ['q4_k', 'q8_0']) {
  test(`gguf: 268 million values of ${name}`, async () => {
    const paths = await input(name);
    const time = await medians({ page: scanning(paths), gguf: () => python('scan_gguf', paths[0]) });
    show('times gguf with NumPy', time.gguf / time.page, { min: 3 });
  });
}

test('tiny: 100,000 tensors of 1 KB', async () => {
  const paths = await input('tensors-100000');
  const time = await medians({ page: scanning(paths), NumPy: library('numpy', paths) });
  show('times NumPy', time.NumPy / time.page, { min: 5 });
});

test('listing: 1,000 tensors', async () => {
  const listing = (paths: string[]) => () => inApp((page) => drop(page, paths, 'listed'));
  const time = await medians({
    '1 GiB': listing(await input('sparse-1-gib')),
    '200 GB': listing(await input('sparse-200-gb')),
  });
  show('200 GB over 1 GiB', time['200 GB'] / time['1 GiB'], { max: 2 });
});

test('listing: 1,000 shards', async () => {
  onLinuxOnly();
  const folder = dirname((await input('files-1000'))[0]);
  const time = await medians({
    seconds: () => inApp((page) => drop(page, [folder], 'listed')),
    processor: () => inApp((page) => processorSeconds(() => drop(page, [folder], 'listed'))),
  });
  show('processor seconds', time.processor, { max: 3 });
});

for (const name of ['records-1-kb', 'records-100-bytes']) {
  test(`recordio: ${name}`, async () => {
    const paths = await input(name);
    const time = await medians({ page: scanning(paths), ceiling: ceiling(paths) });
    show('of the ceiling', time.ceiling / time.page, { min: 0.6 });
  });
}

test('compare: two files of 1 GiB', async () => {
  const [a, b] = [await input('float32'), await input('float32-later')];
  const comparing = async (page: Page) => {
    await drop(page, a);
    return timeTo(page, 'ready', 'change', () => page.getByTestId('compare-files').setInputFiles(b));
  };
  const time = await medians({ page: () => inApp(comparing), ceiling: ceiling([...a, ...b]) });
  show('of the ceiling for both', time.ceiling / time.page, { min: 0.7 });
});

async function secondsToDownload(page: Page, start: () => Promise<unknown>) {
  const began = performance.now();
  const [download] = await Promise.all([page.waitForEvent('download'), start()]);
  await download.path();
  const seconds = (performance.now() - began) / 1000;
  await download.delete();
  return seconds;
}

const emptyFolder = (page: Page) =>
  page.evaluate(async () => {
    const folder = await navigator.storage.getDirectory();
    for (const name of await Array.fromAsync(folder.keys())) await folder.removeEntry(name);
  });

const clickStart = (page: Page) => page.getByTestId('convert-start').click();

/** No script can operate the native picker, so the folder is one in the browser's own storage. */
const ROUTES = {
  folder: {
    setUp: 'void (window.showDirectoryPicker = () => navigator.storage.getDirectory())',
    convert: (page: Page) => timeTo(page, 'saved', 'click', () => clickStart(page)).finally(() => emptyFolder(page)),
    copy: (page: Page) => page.evaluate<number>('bare.copyToFolder()').finally(() => emptyFolder(page)),
  },
  download: {
    setUp: 'delete window.showDirectoryPicker',
    convert: (page: Page) => secondsToDownload(page, () => clickStart(page)),
    copy: async (page: Page) => {
      await page.evaluate('bare.prepareDownload()');
      return secondsToDownload(page, () => page.evaluate('bare.download()'));
    },
  },
};

for (const [name, { setUp, convert, copy }] of Object.entries(ROUTES)) {
  test(`convert: 3 GB of sliced V1 to safetensors, by ${name}`, async () => {
    onLinuxOnly();
    const paths = await input('tf-v1-3-gb');
    const growths: number[] = [];
    const converting = async (page: Page) => {
      await page.evaluate(setUp);
      await drop(page, paths);
      await openDialog(page, 'safetensors');
      let seconds = 0;
      growths.push(await memoryGrowth(async () => (seconds = await convert(page))));
      return seconds;
    };
    const time = await medians({ page: () => inApp(converting), 'bare copy': () => inBarePage(paths, copy) });
    show('of a bare copy', time['bare copy'] / time.page, { min: 0.7 });
    show('most memory growth, MB', Math.max(...growths), { max: 200 });
  });
}

test('memory: growth in MB', async () => {
  onLinuxOnly();
  const growth = await medians({
    '1 GiB': scanGrowth(await input('float32')),
    '10 GiB': scanGrowth(await input('float32-10-gib')),
    '1 million records': scanGrowth(await input('records-1-kb')),
    '10 million records': scanGrowth(await input('records-100-bytes')),
  });
  show('the greater scan', Math.max(growth['1 GiB'], growth['10 GiB']), { max: 150 });
  show('bytes a record, 1 million', growth['1 million records'], { max: 24 });
  show('bytes a record, 10 million', growth['10 million records'] / 10, { max: 24 });
});

test('memory: a scan of 1 GiB by URL, in MB', async ({ launchOptions, baseURL }) => {
  onLinuxOnly();
  const [path] = await input('float32');
  const host = await hostFiles(dirname(path));
  const url = host.url + basename(path);
  const inPage = () =>
    inUninspectedPage(launchOptions, `${baseURL}?url=${url}`, (click) =>
      memoryGrowth(async () => {
        for (const id of ['open-link', 'start-scan']) await click(`[data-testid=${id}]`);
        await click('[data-testid=status][data-state=ready]');
      }),
    );
  const memory = await medians({ page: inPage, command: () => peakMegabytes('check', url) }).finally(() =>
    host.close(),
  );
  show("the page's growth", memory.page, { max: 150 });
  show("the command's peak", memory.command);
  show("the command's growth", memory.command - (await peakMegabytes('--version')), { max: 150 });
});

test('responsiveness: 100,000 rows during a scan, in ms', async () => {
  const paths = await input('tensors-100000');
  const longestTask = async (page: Page, counts: string) => {
    await page.evaluate(`window.tasks = [];
      new PerformanceObserver((seen) => tasks.push(...seen.getEntries())).observe({ type: 'longtask' });
      addEventListener('pointerdown', () => (window.firstUse ??= performance.now()), { capture: true })`);
    await drop(page, paths, 'listed');
    const table = grid(page, 'Tensors');
    for (const heading of ['std', 'max']) {
      await table.getByRole('columnheader').getByText(heading, { exact: true }).click();
      await table.hover();
      for (let turn = 0; turn < 5; turn++) await page.mouse.wheel(0, 40_000);
      await page.getByLabel('Filter by name').pressSequentially('12');
      await page.getByLabel('Filter by name').clear();
    }
    await waitForState(page, 'ready');
    return page.evaluate<number>(`Math.max(0, ...tasks.filter((task) => ${counts}).map((task) => task.duration))`);
  };
  const longest = await medians({
    'in use': () => inApp((page) => longestTask(page, 'task.startTime + task.duration >= firstUse')),
    'from the drop on': () => inApp((page) => longestTask(page, 'true')),
  });
  show('longest task (0: under 50)', longest['in use'], { max: 100 });
});

test('size: JavaScript that the empty page loads', async ({ page }) => {
  const { urls, bytes } = await emptyPageScripts(page);
  console.log(`\n${test.info().title}`);
  show(`kB gzipped, in ${urls.length} files`, bytes / 1000, { max: 250 });
});

for (const [what, small, large] of [
  ['bytes', 'float32', 'float32-10-gib'],
  ['tensors', 'tensors-10000', 'tensors-100000'],
  ['slices', 'slices-1000', 'slices-10000'],
  ['files', 'files-100', 'files-1000'],
]) {
  test(`growth: ten times the ${what}`, async () => {
    const time = await medians({ [small]: scanning(await input(small)), [large]: scanning(await input(large)) });
    show('times as long', time[large] / time[small]);
  });
}
