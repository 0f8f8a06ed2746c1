import { expect, test } from '@playwright/test';
import { emptyPageScripts } from '../support/script-size';

test('the empty page loads at most 250 kB of script, its worker included', async ({ page }) => {
  const { urls, bytes } = await emptyPageScripts(page);
  expect(urls).toContainEqual(expect.stringContaining('engine.worker'));
  expect(bytes).toBeLessThanOrEqual(250_000);
});
