import { cpSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { hostFiles } from '../../src/testing/file-host';
import { onTerminal, reportOfCommand, tensorglass } from '../support/command';
import { writeFiles } from '../support/disk-files';
import { launch } from '../support/launcher';
import { expect, exportReport, openDemo, test, waitForState } from '../support/page';
import { randomModel, test as remoteTest } from '../support/remote-page';
import { button, grid, inspector, open, rows, selectTensor, showTab } from '../support/views';

const CULPRIT = 'model.layers.1.mlp.down_proj.weight';
const V1_RUN = madeCase('tf-v1-diverging-run').folder;
const head = (page) => page.getByTestId('history');

function copyOfV1Run() {
  const folder = test.info().outputPath('run');
  cpSync(V1_RUN, folder, { recursive: true });
  return folder;
}

test('stepping keeps the tensor, the filter, the tab and the focus', async ({ page }) => {
  await open(page, 'trainer-blow-up');
  await expect(page.getByLabel('Checkpoint', { exact: true }).getByRole('option')).toHaveCount(8);
  await page.getByRole('searchbox').fill('down_proj');
  await selectTensor(page, CULPRIT);
  await page.keyboard.press('[');
  await page.keyboard.press('[');
  await expect(page).toHaveTitle(/checkpoint-150/);
  await expect(inspector(page)).toContainText(CULPRIT);
  await expect(inspector(page)).toContainText('3.478');
  await expect(rows(page, 'Tensors')).toHaveCount(2);
  await expect(grid(page, 'Tensors')).toBeFocused();

  await showTab(page, 'Files');
  await button(page, 'Next step').click();
  await expect(page).toHaveTitle(/checkpoint-175/);
  await page.keyboard.press('Enter');
  await expect(page).toHaveTitle(/checkpoint-200/);
  await expect(button(page, 'Next step')).toBeFocused();
  await expect(page.getByRole('tab', { name: 'Files' })).toHaveAttribute('aria-selected', 'true');

  await page.getByLabel('Part').selectOption('optimizer.pt');
  await page.getByRole('searchbox').fill('lm_head');
  await expect(rows(page, 'Tensors').first()).toContainText('state.lm_head.weight.exp_avg');
  await button(page, 'Previous step').click();
  await expect(page).toHaveTitle(/checkpoint-175\/optimizer.pt/);
});

test('the map folds, is coloured by choice, and is read by keyboard @slow', async ({ page }) => {
  await open(page, 'trainer-blow-up');
  await showTab(page, 'History');
  await expect(head(page)).toHaveAttribute('data-state', 'done');
  await page.getByLabel('Colour by').selectOption('change');
  await page.getByLabel('Filter the history').fill('down');
  await page.getByRole('button', { name: /layers\.\*\.mlp\.down_proj/ }).click();
  await expect(page.getByRole('list', { name: 'Rows of the run' }).getByRole('listitem')).toHaveCount(3);
  await page.getByRole('application', { name: 'Map of the run' }).focus();
  await page.keyboard.press('ArrowUp');
  await expect(page.getByText(/^step 125, loss 0.515, gradient norm 1.898/)).toContainText(`${CULPRIT}: change 5.77`);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Tensor history').getByRole('heading').first()).toContainText('layers.0.mlp.down_proj');
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test('a damaged step is a hole, on the page and for the command', async ({ page }) => {
  const folder = copyOfV1Run();
  truncateSync(join(folder, 'model.ckpt-30'), 1000);
  await open(page, [folder]);
  await showTab(page, 'History');
  await expect(head(page)).toContainText('11 of 12 steps read. Damaged or missing: step 30.');
  await expect(page.getByLabel('Tensor history').getByRole('row', { name: /^30 / })).toContainText('damaged');
  const { history } = await exportReport(page);
  const { report, status } = await reportOfCommand(['history', folder]);
  expect([status, report.history.events]).toEqual([1, history.events]);
});

remoteTest('a remote run says what it would download, and waits', async ({ page }) => {
  const steps = [60, 70].map((step) => [`step-${step}.safetensors`, randomModel({ w: 1e6 }).bytes]);
  const host = await hostFiles(dirname(writeFiles(Object.fromEntries(steps))[0]));
  await page.goto(`./?${[60, 70].map((step) => `url=${host.url}step-${step}.safetensors`).join('&')}&tab=history`);
  await page.getByTestId('open-link').click();
  await expect(head(page)).toContainText('Nothing has been read yet.');
  await page.getByRole('button', { name: /^Read the steps \(downloads 3(\.0+)? MB\)/ }).click();
  await expect(head(page)).toContainText('2 of 2 steps read.');
  host.close();
});

test("a running job's new step joins the history", async ({ page }) => {
  const folder = copyOfV1Run();
  for (const name of readdirSync(folder)) if (!/-[1-6]0$/.test(name)) rmSync(join(folder, name));
  await page.goto((await launch(page, folder)).address);
  await waitForState(page, 'ready');
  await showTab(page, 'History');
  await expect(head(page)).toContainText('6 of 6 steps read.');
  cpSync(join(V1_RUN, 'model.ckpt-70'), join(folder, 'model.ckpt-70'));
  await button(page, 'Refresh').click();
  await expect(head(page)).toContainText('starts to blow up at step 70');
});

test('the curves and the step to go back to are shown, and a long headline wraps', async ({ page }) => {
  const folder = 'e2e/corpus/runs/tf-v1-tensorboard/run';
  const advice = 'The first bad step is 50, and the last good one is 40.';
  await page.setViewportSize({ width: 560, height: 800 });
  await open(page, [resolve(folder)]);
  await showTab(page, 'History');
  await expect(head(page)).toContainText(advice);
  await expect(page.getByRole('img', { name: /^Recorded / })).toHaveCount(4);
  await expect(page.getByRole('img', { name: 'Recorded evaluation loss' })).toContainText('best');
  const { x, width, height } = (await head(page).getByText('The loss climbs').boundingBox())!;
  expect([x + width <= 560, height > 30]).toEqual([true, true]);
  const { stdout } = await tensorglass(['history', folder]);
  expect(stdout).toContain(advice);
  expect(stdout).toMatch(/^loss +[▁-█]{30} /m);
});

test("80 columns have room for the tensor's name", async () => {
  test.skip(process.platform !== 'linux', "The terminal is util-linux's `script`.");
  const { stdout } = await onTerminal(['history', madeCase('trainer-blow-up').dropped[0]], 80);
  expect(stdout).toMatch(new RegExp(`125 +bad .* ${CULPRIT}`));
});

test('the command follows a run of record files, also from saved scans', async () => {
  const run = test.info().outputPath('run');
  for (const [step, size] of [
    [1, 1],
    [2, 1.1],
    [3, 500],
  ]) {
    const lists = Object.entries(lampList({ w: [size, -size, size] })).map(([name, bytes]) => [
      `${step}/${name}`,
      bytes,
    ]);
    const [list] = writeFiles(Object.fromEntries(lists));
    await tensorglass(['convert', dirname(list), '--to', 'recordio', '--out', join(run, `step-${step}`)]);
  }
  const plain = await reportOfCommand(['history', run]);
  expect([plain.status, plain.report.history.events]).toMatchObject([1, [{ kind: 'blow-up', tensor: 'w', step: 3 }]]);
  const scans = test.info().outputPath('scans');
  await tensorglass(['scan', run, '--scans', scans]);
  expect((await reportOfCommand(['history', run, '--scans', scans])).report.history).toEqual(plain.report.history);
  const quick = await tensorglass(['history', run, '--scans', scans, '--no-changes']);
  expect([quick.stderr, quick.stdout]).toEqual(['', expect.stringContaining('Changes were not measured')]);
  expect(await tensorglass(['history', join(run, 'step-1')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no run here'),
  });
});

test("Health accounts for the run's own faults, and a small window still shows the map", async ({ page }) => {
  await page.setViewportSize({ width: 1024, height: 700 });
  await openDemo(page, 'run');
  await expect(page.getByTestId('history')).toHaveAttribute('data-state', 'done');
  await page.getByRole('tab', { name: 'Health' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('The count includes 2 faults in the course of the run.');
  await page.getByRole('button', { name: 'Show the history' }).click();
  await expect(page.getByRole('application', { name: 'Map of the run' })).toBeInViewport({ ratio: 0.5 });
  await expect(page.getByRole('combobox', { name: 'Checkpoint' })).toBeInViewport({ ratio: 1 });
});
