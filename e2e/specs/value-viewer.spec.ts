import { readFile } from 'node:fs/promises';
import { audit } from '../support/axe';
import { sparseLamp, writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import {
  boxOf,
  button,
  choose,
  enter,
  expectCopied,
  grid,
  inspector,
  open,
  saved,
  section,
  selectTensor,
  showTab,
} from '../support/views';

test.use({ viewport: { width: 1280, height: 800 }, permissions: ['clipboard-read', 'clipboard-write'] });

const values = (page) => grid(page, 'Values');
const cell = (page, text) => values(page).getByRole('gridcell', { name: text, exact: true });
const marked = (page) => section(page, 'Values').getByRole('status');
const figures = (page) => page.getByRole('group', { name: 'Selection' });
const map = (page) => page.getByRole('img', { name: 'Heat map' });

/** A lamp tensor whose values count from 0, unless `valueAt` says otherwise. */
function lamp(dims, valueAt = (at) => at) {
  const data = Float32Array.from({ length: dims.reduce((a, b) => a * b) }, (_, at) => valueAt(at));
  const whole = { byteOffset: 0, byteLength: data.byteLength };
  const list = { tensors: [{ name: 'w', dims, dataType: 6, ...whole }], location: 'w.data', ...whole };
  return writeFiles({ w: JSON.stringify(list), 'w.data': new Uint8Array(data.buffer) });
}

/** The size of a PNG, and how many colours it has. */
function looksOf(page, bytes) {
  return page.evaluate(
    async (numbers) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(numbers)]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d')!;
      context.drawImage(bitmap, 0, 0);
      const { data } = context.getImageData(0, 0, bitmap.width, bitmap.height);
      return { width: bitmap.width, colours: new Set(new Uint32Array(data.buffer)).size };
    },
    [...bytes] as number[],
  );
}

test('F gives the values the page, where a typed selection is summed up, copied and saved @launcher', async ({
  page,
}) => {
  await open(page, lamp([4, 50, 30]));
  await expect(cell(page, '0')).toBeAttached();
  await page.keyboard.press('f');
  await expect(values(page)).toBeFocused();
  await expect.poll(async () => (await boxOf(values(page))).height).toBeGreaterThan(560);
  expect((await boxOf(values(page))).width).toBeGreaterThan(1200);

  await enter(page, 'Select', '[-1, 40:44:2, 27:]');
  await expect(cell(page, '5727')).toBeInViewport();
  await expect(figures(page)).toContainText(/6 values\[2, 3\]min5727max5789mean5758/);
  await audit(page, 'the full page');
  await button(page, 'Copy as TSV').click();
  await expectCopied(page, '5727\t5728\t5729\n5787\t5788\t5789\n');
  await button(page, 'Copy as NumPy').click();
  await expectCopied(page, 'np.array([[5727, 5728, 5729],\n          [5787, 5788, 5789]], dtype=np.float32)');
  const { name, bytes } = await saved(page, 'Save as .npy');
  expect(name).toBe('w.npy');
  expect(bytes.toString('latin1', 0, 128)).toContain("'shape': (2, 3)");
  expect([...new Float32Array(Uint8Array.from(bytes.subarray(128)).buffer)]).toEqual([
    5727, 5728, 5729, 5787, 5788, 5789,
  ]);

  await enter(page, 'Select', '[4]');
  await expect(page.getByRole('alert')).toHaveText('4 is outside axis 0, which has 4.');
  // The first leaves the field.
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await selectTensor(page, 'w');
});

test('the pointer and the keys select, and the digits can be chosen', async ({ page }) => {
  await open(
    page,
    lamp([20, 6], (at) => at + 0.125),
  );
  await button(page, 'Full page').click();
  await cell(page, '7.125').hover();
  await page.mouse.down();
  await cell(page, '14.125').hover();
  await page.mouse.up();
  await page.keyboard.press('Shift+ArrowDown');
  await expect(page.getByRole('textbox', { name: 'Select' })).toHaveValue('[1:4, 1:3]');
  for (const [digits, text] of [
    ['3 digits', '20.1'],
    ['hex', '0x41a10000'],
    ['bits', '0 10000011 01000010000000000000000'],
  ]) {
    await page.getByLabel('Digits').selectOption({ label: digits });
    await expect(marked(page)).toHaveText(`[3, 2] = ${text}`);
  }
  await values(page).press('Control+c');
  await expectCopied(page, '7.125\t8.125\n13.125\t14.125\n19.125\t20.125\n');
});

test('an axis is split into heads', async ({ page }) => {
  await open(page, lamp([24, 5]));
  await enter(page, 'Reshape', '5, -1');
  await expect(page.getByRole('alert')).toContainText('[5, 24] is no split of [24, 5]');
  await enter(page, 'Reshape', '4, -1, 5');
  await enter(page, 'Go to index', '2, 3, 4');
  await expect(marked(page)).toHaveText('[2, 3, 4] = 79');
  await enter(page, 'Reshape', '');
  await expect(marked(page)).toHaveText('[15, 4] = 79');
});

test('missing values are said, and never saved as numbers', async ({ page }) => {
  await open(page, 'tf-v1-missing-shard');
  await selectTensor(page, 'embedding');
  await enter(page, 'Select', '33:35, 2');
  await expect(figures(page)).toContainText('The figures leave out 1 missing.');
  await button(page, 'Save as .npy').click();
  await expect(figures(page)).toContainText('Some of the selected values are missing');
});

test('the numbers and the map keep each other’s position, and the map stays still @slow', async ({ page }) => {
  await open(page, sparseLamp({ tall: { dims: [5000, 400], last: [7] } }));
  await enter(page, 'Go to index', '3000, 200');
  await expect(values(page).getByRole('gridcell', { selected: true })).toBeInViewport({ ratio: 0.9 });
  await choose(page, 'Heat map');
  await expect(map(page)).toHaveAttribute('aria-busy', 'false');
  await inspector(page).evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
  const before = await boxOf(map(page));
  await map(page).hover();
  await expect(page.locator('.heat figcaption')).toHaveText(/^\[(29[89]|300)\d, (19|20)\d\]/);
  expect(await boxOf(map(page))).toEqual(before);

  await button(page, 'All').click();
  await map(page).click({ position: { x: 5, y: before.height / 5 } });
  await choose(page, 'Numbers');
  await expect(marked(page)).toHaveText(/^\[(9[89]|10[012])\d, \d\] = 0/);
  await expect(values(page).getByRole('gridcell', { selected: true })).toBeInViewport({ ratio: 0.9 });
});

test('Find brings its cell into view every time', async ({ page }) => {
  await open(
    page,
    lamp([300, 40], (at) => (at === 9039 ? NaN : Math.sin(at))),
  );
  for (let time = 0; time < 2; time++) {
    await button(page, 'Find').click();
    await expect(cell(page, 'NaN')).toBeInViewport({ ratio: 0.9 });
    await enter(page, 'Go to index', '0, 0');
    await expect(cell(page, 'NaN')).toBeHidden();
  }
});

test('kernels show as tiles, and images in their colours @slow', async ({ page }) => {
  // Each image has one full channel: red, green, blue, and so on.
  await open(
    page,
    lamp([6, 3, 8, 8], (at) => Number(Math.floor(at / 64) % 3 === Math.floor(at / 192) % 3)),
  );
  await button(page, 'Full page').click();
  await choose(page, 'Images');
  const colours = () =>
    page.getByRole('img', { name: 'Images' }).evaluate((canvas: HTMLCanvasElement) =>
      [0, 1, 2].map((at) =>
        canvas
          .getContext('2d')!
          .getImageData(((at + 0.5) * canvas.width) / 6, 5, 1, 1)
          .data.join(),
      ),
    );
  await expect.poll(colours).toEqual(['255,0,0,255', '0,255,0,255', '0,0,255,255']);
  await choose(page, 'Kernels');
  await audit(page, 'kernels');
  const tiles = page.getByRole('img', { name: 'Kernels' });
  // Two blocks of three outputs, with an empty column between them.
  const { width, height } = await boxOf(tiles);
  await tiles.click({ position: { x: (5 * width) / 7 + 3, y: height / 3 + 3 } });
  await expect(page.locator('.tile-sheet figcaption')).toHaveText('[4, 1, 0, 0] : 1');
  await choose(page, 'Numbers');
  await expect(marked(page)).toHaveText('[4, 1, 0, 0] = 1');
});

test('charts are saved as pictures, and quantile labels stay apart @slow', async ({ page }) => {
  await open(
    page,
    lamp([100, 80], (at) => Math.sin(at) ** 9 + Math.sin(at / 300) / 4),
  );
  const labels = section(page, 'Histogram').locator('.mark text');
  await expect(labels.getByText('median')).toBeVisible();
  const boxes = await labels.evaluateAll((all) => all.map((label) => label.getBoundingClientRect().toJSON()));
  boxes.slice(1).forEach(({ left }, at) => expect(left).toBeGreaterThan(boxes[at].right));

  const histogram = await saved(page, 'Save as a picture');
  expect(histogram.name).toBe('w_histogram.png');
  expect((await looksOf(page, histogram.bytes)).colours).toBeGreaterThan(20);
  await choose(page, 'Heat map');
  await button(page, 'Full page').click();
  await audit(page, 'the map on the full page');
  const [picture] = await Promise.all([
    page.waitForEvent('download'),
    button(page.getByRole('dialog'), 'Save as a picture').click(),
  ]);
  expect(picture.suggestedFilename()).toBe('w_heat_map.png');
});

test('the picture of a map has every row’s name, and the whole figures of its axis @slow', async ({ page }) => {
  await open(page, 'trainer-blow-up');
  await showTab(page, 'History');
  await expect(page.getByText('8 of 8 steps read')).toBeVisible();
  const map = page.locator('.cell-map');
  const frame = await boxOf(map);
  const texts = [
    ...(await map.getByRole('listitem').filter({ hasText: 'weight' }).all()),
    map.locator('svg text').getByText('.').first(),
  ];
  const boxes = await Promise.all(texts.map(boxOf));
  const [download] = await Promise.all([page.waitForEvent('download'), button(map, 'Save as a picture').click()]);
  const bytes = [...(await readFile(await download.path()))];
  // The left half of each, in a picture that is twice as large and has a margin of 12 px.
  const places = boxes.map(({ x, y, width, height }) =>
    [x - frame.x + 12, y - frame.y + 12, width / 2, height].map((at) => 2 * at),
  );
  const colours = await page.evaluate(
    async ([numbers, all]) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(numbers)]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
      context.drawImage(bitmap, 0, 0);
      return all.map((place) => new Set(new Uint32Array(context.getImageData(...place).data.buffer)).size);
    },
    [bytes, places],
  );
  expect(colours.length).toBeGreaterThan(10);
  expect(Math.min(...colours)).toBeGreaterThan(5);
});

test('Copy as Python gives the lines for the tensor’s own library', async ({ page }) => {
  await open(page, 'tf-v1-slices');
  await selectTensor(page, 'columns');
  await button(page, 'Copy as Python').click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/tf\.raw_ops\.Restore\(\s+file_pattern=".+",\s+tensor_name="columns",\s+dt=tf\.float32/);
});
