import { openDialog, runDialog } from '../support/convert';
import { expect, exportReport, openDemo, test } from '../support/page';
import { button, open } from '../support/views';
import { scene } from './scenes';

test('TensorFlow shards become one safetensors file, without the optimizer', async ({ page }, { outputDir }) => {
  const hashes = async () =>
    (await exportReport(page)).checkpoints[0].tensors.map(({ name, sha256 }) => [name, sha256]);
  await openDemo(page, 'tf-v1');
  const before = await hashes();

  const dialog = await openDialog(page, 'safetensors');
  await dialog.getByLabel(/Drop optimizer state \(saves/).check();
  const paths = await runDialog(page, outputDir);
  await button(dialog, 'Verify').click();
  await expect(dialog).toContainText('Verified: read back');
  await scene(page, 'convert');
  await button(dialog, 'Close').click();

  expect(paths).toEqual([expect.stringMatching(/\.safetensors$/)]);
  await open(page, paths);
  await expect(page.getByRole('banner')).toContainText('safetensors · 1 file');
  expect(Object.fromEntries(await hashes())).toEqual(
    Object.fromEntries(before.filter(([name]) => !/Adam|beta\d_power/.test(name))),
  );
});
