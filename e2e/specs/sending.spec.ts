// What can be sent to someone else: an HTML file, a saved report and a link.
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Page } from '@playwright/test';
import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { hostFiles } from '../../src/testing/file-host';
import { writeFiles } from '../support/disk-files';
import { casePaths, chooseFiles, expect, exportReport, test, waitForState } from '../support/page';
import { test as remoteTest, openUrl } from '../support/remote-page';
import { button, open, section } from '../support/views';

const verdictOn = (page: Page) => page.locator('.compare-head .verdict');

test('Report writes a page that stands alone, and its JSON opens again and compares', async ({ page, context }) => {
  const name = '<img src=x onerror=alert(1)>';
  const files = writeFiles(lampList({ [name]: [1, NaN], sound: [1, 2] }));
  await open(page, files);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByTestId('export-html').click()]);
  const alone = await context.newPage();
  await alone.setContent(await readFile(await download.path(), 'utf8'));
  await expect(alone.getByRole('definition')).toContainText(name);
  await expect(alone.locator('img, script')).toHaveCount(0);

  const saved = writeFiles({ 'list.report.json': JSON.stringify(await exportReport(page)) });
  await page.goto('./');
  await chooseFiles(page, saved);
  await waitForState(page, 'ready');
  await expect(section(page, 'Report').getByRole('definition')).toContainText(name);
  await page.getByTestId('compare-files').setInputFiles(writeFiles(lampList({ [name]: [1, NaN], sound: [1, 3] })));
  await expect(section(page, 'Report')).toContainText('2 tensors: 1 different, 1 bit-identical.');

  await open(page, writeFiles(lampList({ [name]: [1, NaN], sound: [1, 2] })));
  await page.getByTestId('compare-files').setInputFiles(saved);
  await expect(section(page, 'Report')).toContainText('All 2 tensors bit-identical.');
});

test('Compare leads with what moved, and takes a filter', async ({ page }) => {
  await open(page, 'safetensors-step-100');
  await page.getByTestId('compare-files').setInputFiles(casePaths('safetensors-step-200'));
  await expect(verdictOn(page)).toHaveText(/^The weights moved by [\d.]+% of their norm/);
  await expect(section(page, 'What moved')).toContainText('Did not move embed_positions.weight');
  await page.getByLabel('Compare only these tensors').fill('positions');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('group', { name: 'Compare with' })).toBeHidden();
  await expect(verdictOn(page)).toContainText('1 tensor: 1 bit-identical.');
});

remoteTest('a link keeps B, and no signature', async ({ page }) => {
  const host = await hostFiles(dirname(madeCase('lamp-loop-state').folder));
  const scanned = async () => {
    await page.getByTestId('start-scan').click();
    await waitForState(page, 'ready');
  };
  const [a, b] = ['100', '200'].map((step) => `${host.url}safetensors-step-${step}/model.safetensors`);
  await openUrl(page, `${a}?Signature=secret`);
  await scanned();
  await button(page, 'Compare…').click();
  await page.getByTestId('compare-url').fill(`${b}?Signature=secret`);
  await page.keyboard.press('Enter');
  await scanned();
  const verdict = await verdictOn(page).innerText();
  expect(host.requests.at(-1)?.url).toContain('secret');
  expect(page.url()).toContain(`?url=${a}&compare-url=${b}&`);

  await page.goto(page.url().replace('.safetensors', '.safetensors%3FSignature=secret'));
  await expect(page).not.toHaveURL(/secret/);
  host.requests.length = 0;
  await page.getByTestId('open-link').click();
  await expect(verdictOn(page)).toBeVisible();
  await scanned();
  await expect(verdictOn(page)).toHaveText(verdict);
  expect(host.requests[0].url).toContain('secret');

  await openUrl(page, `${host.url}lamp-loop-state/state`);
  await button(page, 'Compare…').click();
  await button(page, 'model with minValidationLossModel/1').click();
  await expect(page).toHaveURL(/compare=state&compare-root=model&/);
  await page.reload();
  await page.getByTestId('open-link').click();
  await expect(verdictOn(page)).toContainText('over 58 parameters. 4 tensors: 4 different.');
  host.close();
});
