import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';

/** A moment worth showing. It is photographed only for `npm run demos`, which names a folder. */
export async function scene(page: Page, name: string) {
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0);
  const folder = process.env.TENSORGLASS_SCENES;
  if (!folder) return;
  await page.mouse.move(0, 0);
  // The picture is taken once two in a row are the same.
  let last: Buffer | undefined;
  await expect(async () => {
    const before = last;
    last = await page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' });
    expect(before?.equals(last)).toBe(true);
  }).toPass({ intervals: [400] });
}
