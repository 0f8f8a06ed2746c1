import { basename, dirname } from 'node:path';
import type { Page } from '@playwright/test';
import { audit } from '../support/axe';
import { openDialog, runDialog } from '../support/convert';
import { hostFiles } from '../../src/testing/file-host';
import { casePaths, chooseFiles, expect, openDemo, test, waitForState } from '../support/page';
import { openUrl, test as remoteTest } from '../support/remote-page';
import { button, choose, inspector, open, showTab } from '../support/views';

async function auditTab(page: Page, tab: string) {
  await showTab(page, tab);
  await audit(page, tab);
}

test.describe.configure({ timeout: 120_000 });

test('axe: the empty page, the shortcuts, a refusal and damage @slow', async ({ page }) => {
  await expect(page.getByRole('link', { name: /A diverged run/ })).toBeVisible();
  await audit(page, 'empty');
  await page.keyboard.press('?');
  await audit(page, 'shortcuts');
  await page.keyboard.press('Escape');
  await chooseFiles(page, casePaths('safetensors-lfs-pointer'));
  await waitForState(page, 'failed');
  await audit(page, 'refusal');
  await open(page, 'tf-v1-missing-shard');
  await audit(page, 'slices');
  await auditTab(page, 'Files');
  await auditTab(page, 'Health');
});

test('axe: findings, the tree, the heat map and a comparison', async ({ page }) => {
  await openDemo(page, 'diverged');
  await audit(page, 'findings');
  await page.getByRole('button', { name: /NaN in all of row 17/ }).click();
  await expect(inspector(page).locator('output')).toContainText('NaN');
  await audit(page, 'numbers');
  await choose(page, 'Tree');
  await choose(page, 'Heat map');
  await audit(page, 'tree and heat map');
  await openDemo(page, 'two-steps');
  await button(page, 'Compare…').click();
  await audit(page, 'comparison and its menu');
});

remoteTest('axe: a remote file whose scan waits to be asked for @slow', async ({ page }) => {
  const [path] = casePaths('safetensors-step-100');
  const host = await hostFiles(dirname(path));
  await openUrl(page, host.url + basename(path));
  await expect(page.getByTestId('start-scan')).toBeVisible();
  await expect(page.getByTestId('status')).toHaveCSS('opacity', '1');
  await audit(page, 'remote').finally(() => host.close());
});

test('axe: metadata, records and both kinds of conversion @slow', async ({ page }, { outputDir }) => {
  await openDemo(page, 'lamp');
  await auditTab(page, 'Metadata');
  await openDialog(page, 'safetensors');
  await runDialog(page, outputDir);
  await audit(page, 'converting tensors');
  await openDemo(page, 'recordio');
  await audit(page, 'records');
  await choose(page, 'Gallery');
  await audit(page, 'gallery');
  await openDialog(page, 'zip');
  await audit(page, 'converting records');
});
