import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect } from './page';

/** Opens the dialog on a target. */
export async function openDialog(page: Page, format: string): Promise<Locator> {
  await page.getByTestId('convert').click();
  await page.getByTestId('convert-format').selectOption(format);
  return page.getByRole('dialog');
}

/** Runs the open dialog's plan, saves every download in `folder` and returns their paths. */
export async function runDialog(page: Page, folder: string): Promise<string[]> {
  const saving: Promise<string>[] = [];
  const listen = (download: { suggestedFilename(): string; saveAs(path: string): Promise<void> }) => {
    const path = join(folder, download.suggestedFilename());
    saving.push(download.saveAs(path).then(() => path));
  };
  page.on('download', listen);
  await page.getByTestId('convert-start').click();
  const status = page.getByTestId('convert-status');
  await expect(status).toHaveAttribute('data-state', /done|failed/, { timeout: 120_000 });
  expect(await status.getAttribute('data-state'), await status.innerText()).toBe('done');
  const count = Number(await status.getAttribute('data-files'));
  await expect.poll(() => saving.length).toBe(count);
  page.off('download', listen);
  return Promise.all(saving);
}

/** Converts what is open, with the dialog's defaults unless `configure` changes them, and closes the dialog. */
export async function convertTo(
  page: Page,
  format: string,
  folder: string,
  configure?: (dialog: Locator) => Promise<void>,
): Promise<string[]> {
  const dialog = await openDialog(page, format);
  await configure?.(dialog);
  const paths = await runDialog(page, folder);
  await dialog.getByRole('button', { name: 'Close' }).click();
  return paths;
}

export function salvage(dialog: Locator): Promise<void> {
  return dialog.getByLabel('Salvage').check();
}
