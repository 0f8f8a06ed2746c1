import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { madeCase } from '../../src/testing/corpus';
import { tensorglass } from '../support/command';
import { openDialog, runDialog } from '../support/convert';
import { expect, test } from '../support/page';
import { button, open, showTab } from '../support/views';

const BASE = join(madeCase('lora-plain').folder, 'base');

test("a finding's button opens the conversion that repairs the model", async ({ page }, info) => {
  const [broken, fixed] = [info.outputPath('broken'), info.outputPath('fixed')];
  await tensorglass([
    'convert',
    BASE,
    '--to',
    'huggingface',
    '--out',
    broken,
    '--filter=-lm_head',
    '--rename=^=_orig_mod.',
  ]);
  await open(page, [broken]);
  await showTab(page, 'Health');
  const missing = page.getByRole('listitem').filter({ hasText: '"lm_head.weight" is missing' });
  // There is no tensor to go to.
  await expect(missing.getByRole('button')).toHaveText(['Fill from…']);
  await button(page, 'Repair…').click();

  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('Choose the model to fill from');
  await dialog.getByTestId('fill-folder').setInputFiles(BASE);
  await expect(dialog).toContainText('Missing, and taken from');
  await runDialog(page, fixed);
  expect(await tensorglass(['diff', fixed, BASE])).toMatchObject({ status: 0 });
});

test('a picked folder gets the subfolders', async ({ page }, info) => {
  const source = info.outputPath('source');
  await tensorglass(['convert', BASE, '--to', 'huggingface', '--out', source]);
  mkdirSync(join(source, 'additional_chat_templates'));
  writeFileSync(join(source, 'additional_chat_templates/rag.jinja'), 'template');
  await open(page, [source]);
  await page.evaluate(() => Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }));
  const dialog = await openDialog(page, 'huggingface');
  await dialog.getByLabel('Write SHA256SUMS too').check();
  await expect(dialog.getByLabel('Output files')).toContainText('SHA256SUMS');
  await button(dialog, 'Save to a folder…').click();
  await expect(page.getByTestId('convert-status')).toHaveAttribute('data-state', 'done');
  const text = await page.evaluate(async () => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('additional_chat_templates');
    return (await (await folder.getFileHandle('rag.jinja')).getFile()).text();
  });
  expect(text).toBe('template');
});
