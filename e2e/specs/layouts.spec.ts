import { fileURLToPath } from 'node:url';
import { openDialog } from '../support/convert';
import { expect, test } from '../support/page';
import { open } from '../support/views';

const corpus = (path: string): string => fileURLToPath(new URL(`../corpus/${path}`, import.meta.url));

test("Meta's ranks convert once a folder gives the figures that they lack", async ({ page }) => {
  await open(page, [corpus('layouts/meta-llama3')]);
  const dialog = await openDialog(page, 'huggingface');
  await expect(dialog.getByRole('alert')).toContainText('RoPE scaling');
  await dialog.getByLabel('Take the config and the tokenizer').check();
  await page.getByTestId('like-folder').setInputFiles(corpus('families/llama3/model'));
  await expect(dialog).toContainText('Converted from the Meta layout');
  await expect(dialog).toContainText('tokenizer.json');
  await expect(page.getByTestId('convert-start')).toBeEnabled();
});
