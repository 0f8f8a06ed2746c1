import type { Page } from '@playwright/test';
import { madeCase } from '../../src/testing/corpus';
import { convertTo } from '../support/convert';
import { expect, exportReport, test } from '../support/page';
import { inspector, open, showTab } from '../support/views';

async function verdictOn(page: Page, name: string) {
  await open(page, name);
  await showTab(page, 'Health');
  return page.getByRole('heading', { name: /Read all/ });
}

test('faults under misleading names are found, and the one real mask is named as passed over', async ({ page }) => {
  await expect(await verdictOn(page, 'safetensors-hidden-faults')).toHaveText(/^6 faults\. Read all/);
  await expect(page.getByRole('list', { name: 'Passed over' })).toContainText('attention.causal_mask');
  for (const { tensor } of madeCase('safetensors-hidden-faults').expected.findings!) {
    await expect(page.getByRole('list', { name: 'Findings' })).toContainText(tensor);
  }
  await page
    .getByRole('list', { name: 'Passed over' })
    .getByRole('button', { name: /normal for a mask/ })
    .click();
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText('attention.causal_mask');
});

for (const [name, reason] of Object.entries({
  'pytorch-lightning-callbacks': 'a best score before the first',
  'pytorch-batchnorm-twins': 'layers whose outputs are summed',
  'tf-v1-moving-averages': 'its moving average',
  'onnx-numbered-zero-biases': 'what else starts at zero',
})) {
  test(`${name} raises no alarm, and says why`, async ({ page }) => {
    await expect(await verdictOn(page, name)).toHaveText(/^Nothing wrong found\./);
    await expect(page.getByRole('list', { name: 'Passed over' })).toBeVisible();
    await expect(page.getByRole('list', { name: 'Passed over' })).toContainText(reason);
  });
}

test('weights that ZeRO-3 did not gather are faults', async ({ page }) => {
  await expect(await verdictOn(page, 'pytorch-zero3-placeholders')).toHaveClass(/bad/);
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('"module.2.weight" has shape [0]');
});

for (const name of ['tf-v2-keras3-optimizer', 'pytorch-opt-submodule']) {
  test(`${name} loses its optimizer state, and no weight @slow`, async ({ page }, { outputDir }) => {
    await open(page, name);
    const paths = await convertTo(page, 'safetensors', outputDir, (dialog) =>
      dialog.getByLabel(/Drop optimizer state \(saves/).check(),
    );
    await page.goto('./');
    await open(page, paths);
    const { tensors } = (await exportReport(page)).checkpoints[0];
    expect(tensors.map(({ sha256 }: { sha256: string }) => sha256).sort()).toEqual(
      madeCase(name).expected.keepsWithoutOptimizer,
    );
  });
}
