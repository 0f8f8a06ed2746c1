import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tensorglass } from '../support/command';
import { openDialog, runDialog } from '../support/convert';
import { chooseFiles, expect, test, waitForState } from '../support/page';

const [BASE, ADAPTER] = ['base', 'adapter'].map((part) =>
  fileURLToPath(new URL(`../corpus/made/lora-plain/${part}`, import.meta.url)),
);

test('an adapter shows its rank, and with its base how much each weight changes', async ({ page }) => {
  await chooseFiles(page, [ADAPTER]);
  await waitForState(page, 'ready');
  await expect(page.getByRole('banner')).toContainText('LoRA adapter · rank 4 · alpha 8');
  await page.getByRole('tab', { name: 'Adapter' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('down_proj, q_proj and v_proj');

  await page.getByTestId('partner-folder').setInputFiles(join(BASE, '../../lora-gpt2-conv1d/base'));
  await expect(page.getByRole('alert')).toContainText('the base has no');
  await page.getByTestId('partner-folder').setInputFiles(BASE);
  const [{ name, relativeL2 }] = JSON.parse(readFileSync(join(BASE, '../expected.json'), 'utf8')).changed;
  await expect(page.getByRole('row').filter({ hasText: name })).toContainText(
    String(Number(relativeL2.toPrecision(4))),
  );
  await expect(page.getByRole('tabpanel')).toContainText('over all values, before the sum is rounded');
  await page.getByTestId('merge').click();
  await expect(page.getByRole('dialog')).toContainText('Merge an adapter into model.safetensors');
  await expect(page.getByTestId('convert-format')).toHaveValue('huggingface');
});

test('the dialog merges and edits metadata as the command does', async ({ page }, info) => {
  await chooseFiles(page, [BASE]);
  await waitForState(page, 'ready');
  const dialog = await openDialog(page, 'huggingface');
  await dialog.getByTestId('partner-folder').setInputFiles(ADAPTER);
  await expect(dialog).toContainText("The adapter's update is added");
  await dialog.getByLabel('Metadata to set').fill('trained by = me\n');
  await expect(dialog).toContainText('Set in the metadata: "trained by"');
  // The theme gives every text area the frame of the other fields.
  const frame = await dialog
    .getByRole('textbox', { name: 'Name', exact: true })
    .evaluate((field) => getComputedStyle(field).border);
  await expect(dialog.getByLabel('Metadata to set')).toHaveCSS('border', frame);
  const saved = await runDialog(page, info.outputPath('page'));

  const out = info.outputPath('command');
  const { stdout } = await tensorglass([
    'convert',
    BASE,
    '--merge',
    ADAPTER,
    '--to',
    'huggingface',
    '--set-metadata',
    'trained by=me',
    '--out',
    out,
  ]);
  expect(stdout).toMatch(/relative L2 about \d/);
  expect(saved).toHaveLength(3);
  for (const path of saved) expect(readFileSync(path)).toEqual(readFileSync(join(out, basename(path))));
});
