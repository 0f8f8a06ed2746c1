// Whatever a file says is shown as text, and does nothing.
import { concatBytes } from '../../src/core/io/bytes';
import { lampList, recordPart } from '../../src/testing/built-files';
import { openDialog } from '../support/convert';
import { writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import { choose, column, inspector, open, section, showTab } from '../support/views';

const MARKUP = '<img src=x onerror="document.title=1"><b>w</b>';

test('names and metadata with markup, control or direction characters are spelled out', async ({ page }) => {
  const names = [MARKUP, '__proto__', 'gnp\u202e.exe', 'two\nlines\u0007'];
  const files = lampList(Object.fromEntries(names.map((name) => [name, [NaN, 1]])));
  const list = (files.list as string).replace(
    '{',
    `{"__proto__":{"polluted":1},"note\u202e":${JSON.stringify(MARKUP)},`,
  );
  await open(page, writeFiles({ ...files, list }));
  const expectInert = async () => {
    await expect(page.locator('body img[src="x"], body b:text-is("w")')).toHaveCount(0);
    expect(await page.locator('body').innerText()).not.toMatch(/\u202e|\p{Cc}(?<!\s)/u);
  };

  const shown = (await column(page, 'Tensors', 'name')).locator('bdi');
  await expect(shown).toHaveText(['__proto__', MARKUP, 'gnp\\u202e.exe', 'two\\u000alines\\u0007']);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await shown.nth(2).click();
  await inspector(page).getByRole('button', { name: 'Copy the name' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('gnp\\u202e.exe');
  await shown.nth(1).click();
  await expect(inspector(page).getByRole('heading', { level: 2 })).toHaveText(MARKUP);
  await expectInert();
  await showTab(page, 'Metadata');
  await expect(section(page, 'Metadata')).toContainText(`note\\u202e${MARKUP}`);
  await expect(section(page, 'Metadata')).toContainText('__proto__1 fieldpolluted1');
  await expectInert();
  await showTab(page, 'Health');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('gnp\\u202e.exe');
  await expectInert();
  const dialog = await openDialog(page, 'numpy');
  await dialog.getByLabel('Rename: pattern').fill('$');
  await dialog.getByLabel('Rename: replacement').fill('!');
  await expect(dialog.getByLabel('New names')).toContainText(`${MARKUP}!`);
  await expectInert();
});

test('a record that is HTML or SVG is only ever text', async ({ page }) => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title=1"><circle r="9"/></svg>';
  await open(page, writeFiles({ 'pages.rec': concatBytes([recordPart(svg), recordPart(`<html>${MARKUP}`)]) }));
  const payload = section(page, 'Payload');
  await expect(payload).toContainText(svg);
  await expect(payload.locator('img, svg, iframe, object')).toHaveCount(0);
  await expect(page.getByRole('radio', { name: 'Gallery' })).toHaveCount(0);
  await choose(payload, 'Hex');
  await expect(payload).toContainText('3c 73 76 67');
});

test('a regular expression that never ends is stopped in the dialog too @slow', async ({ page }) => {
  await open(page, writeFiles(lampList({ [`${'a'.repeat(60)}!`]: [1] })));
  const dialog = await openDialog(page, 'numpy');
  await dialog.getByLabel('Rename: pattern').fill('(a+)+$');
  await expect(dialog.getByRole('alert')).toContainText('was stopped');
  await dialog.getByLabel('Rename: pattern').fill('a+');
  await expect(dialog.getByLabel('New names')).toContainText('→ !');
});
