import type { Page } from '@playwright/test';
import { sparseLamp } from '../support/disk-files';
import { expect, test } from '../support/page';
import { column, grid, open, rows } from '../support/views';

const loadedFonts = (page: Page) =>
  page.evaluate(async () =>
    [...(await document.fonts.ready)].flatMap(({ family, status }) => (status === 'loaded' ? family : [])),
  );

test('the page is set in its own fonts, whose licences it carries', async ({ page }) => {
  await open(page, 'lamp-all-dtypes');
  await rows(page, 'Tensors').first().click();
  await expect.poll(() => loadedFonts(page)).toEqual(['Inter Variable', 'JetBrains Mono Variable']);
  const notices = await (await page.request.get('licenses.md')).text();
  expect(notices).toMatch(/fontsource-variable\/inter .*OFL[^]*fontsource-variable\/jetbrains-mono .*OFL/);
});

test('the widest figures fit their columns', async ({ page }) => {
  const many = (value: number) => new Array(444_444).fill(value);
  const files = sparseLamp({
    tiny: { dims: [2], last: [-4.44e-24, -8.88e-24] },
    huge: { dims: [2], last: [-4.44e24, -8.88e24] },
    whole: { dims: [2], last: [-444_444, -0.0444] },
    broken: { dims: [888_888], last: [...many(NaN), ...many(Infinity)] },
    sparse: { dims: [4, 4, 4, 4, 4, 4, 4, 4], last: [1] },
  });
  await open(page, files);
  await expect(await column(page, 'Tensors', 'NaN')).toContainText(['444K']);
  await loadedFonts(page);
  const overflowing = await grid(page, 'Tensors')
    .locator('.cell.number')
    .evaluateAll((cells) =>
      cells.flatMap((cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell.firstElementChild ?? cell);
        const { paddingLeft, paddingRight } = getComputedStyle(cell);
        const room = cell.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
        const { width } = text.getBoundingClientRect();
        return width > room && cell.textContent ? `${cell.textContent} takes ${width} of ${room} px` : [];
      }),
    );
  expect(overflowing).toEqual([]);
});
