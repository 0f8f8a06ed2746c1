import { madeCase } from '../../src/testing/corpus';
import { expect, test } from '../support/page';
import { button, grid, inspector, open, section, selectTensor, showTab } from '../support/views';

test('a byte map accounts for a file, and leads to its tensors @launcher', async ({ page }) => {
  await open(page, 'lamp-loop-state');
  await showTab(page, 'Files');
  // Tensors of 140, 20, 60 and 12 bytes, each padded to a multiple of 8.
  await expect(section(page, 'state.model')).toContainText('tensors 232 B');
  await expect(section(page, 'state.model')).toContainText('padding 16 B');
  await section(page, 'state.model').getByText('model/2').click();
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText('model/2');
});

test('a byte map shows damage', async ({ page }) => {
  const [{ offset, length }] = madeCase('recordio-garbage-middle').expected.records.damage;
  await open(page, 'recordio-garbage-middle');
  await showTab(page, 'Files');
  await section(page, 'damaged.rec').getByRole('img').locator('.region-damage').hover();
  await expect(section(page, 'damaged.rec')).toContainText(`${length} bytes at ${offset}`);
});

test('a training state shows its plain values first, and its learning curve', async ({ page }) => {
  await open(page, 'lamp-loop-state');
  await showTab(page, 'Metadata');
  const fields = section(page, 'Metadata').getByRole('listitem');
  const plain = ['typeSimpleLoopState', 'epoch6', 'lastValidationLoss0.3', 'minValidationLoss0.25'];
  for (const [index, text] of plain.entries()) await expect(fields.nth(index)).toHaveText(text);
  await expect(section(page, 'Metadata').getByText('state.optimizer')).toBeVisible();
  await button(section(page, 'Metadata'), 'optimizer').click();
  await expect(section(page, 'Metadata').getByText('state.optimizer')).toBeHidden();

  const curve = section(page, 'Learning curve');
  await expect(curve).toContainText(/epoch 5.*validation 0\.35/);
  await curve.getByRole('img').hover({ position: { x: 60, y: 100 } });
  await expect(curve).toContainText(/epoch 0.*training 1\.0986.*not recorded/);
});

test('a problem leads to its tensor, whose values are withheld', async ({ page }) => {
  await open(page, 'tf-v1-flipped-byte');
  await expect(page.getByTestId('status').getByRole('status')).toHaveText('Scanned, with 1 error');
  await button(page, 'Details').click();
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(/model\.ckpt.*"output"/);
  await button(page, 'Show tensor').click();
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText('output');
  await expect(grid(page, 'Values').getByRole('gridcell').first()).toHaveText('missing');
  await selectTensor(page, 'bias');
  await expect(grid(page, 'Values').getByRole('gridcell').first()).toHaveText(/\d/);
});
