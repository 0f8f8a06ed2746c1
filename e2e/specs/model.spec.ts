import { expect, exportReport, test } from '../support/page';
import { inspector, open, section, showTab } from '../support/views';

test('a mixture of experts folds into a few rows, in which the odd layer can be picked @launcher', async ({ page }) => {
  await open(page, 'moe-faults');
  await expect(page.getByRole('banner')).toContainText('Mixtral · 81,440 parameters · 8 layers · bfloat16');
  await showTab(page, 'Model');
  const stack = section(page, 'model.layers.*');
  await expect(stack.getByRole('list').first().getByRole('listitem')).toHaveCount(10);
  await expect(stack).toContainText('block_sparse_moe.experts.{0-3}.w1.weight');

  const map = stack.getByRole('application');
  await map.focus();
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowRight']) await map.press(key);
  await expect(page.getByText('layers.3.block_sparse_moe.experts.2.w1.weight: std 0 ')).toContainText(
    'The most unusual of 4',
  );
  const { width } = (await map.boundingBox())!;
  await map.click({ position: { x: (5.5 * width) / 8, y: 7.5 * 20 } });
  await expect(inspector(page).getByRole('heading').first()).toHaveText('model.layers.5.self_attn.o_proj.weight');

  await showTab(page, 'Metadata');
  await expect(section(page, 'Metadata')).toContainText('vocab_size100');
});

for (const [name, stack] of Object.entries({ 'tf-v1-sharded': 'layer*', 'lamp-2021-schema': '*' })) {
  test(`${name} is folded from its names alone`, async ({ page }) => {
    await open(page, name);
    await showTab(page, 'Model');
    await expect(section(page, stack).getByRole('application')).toBeVisible();
  });
}

test('a pipeline opens as one model, and a component can still be chosen', async ({ page }) => {
  await open(page, 'diffusers-pipeline');
  await showTab(page, 'Model');
  await expect(page.getByRole('list', { name: 'Components' })).toContainText('AutoencoderKL · 3,135 parameters');
  await page
    .getByLabel('Checkpoint', { exact: true })
    .selectOption({ label: 'unet/diffusion_pytorch_model.safetensors' });
  await expect(page.getByRole('banner')).toContainText('UNet2DConditionModel · 12,200 parameters');
  await expect(page.getByTestId('export-report')).toBeEnabled();
  expect((await exportReport(page)).checkpoints[0].model).toMatchObject({ architecture: 'UNet2DConditionModel' });
});
