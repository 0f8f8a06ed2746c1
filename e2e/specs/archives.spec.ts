import { readFileSync } from 'node:fs';
import { madeCase, mismatches } from '../../src/testing/corpus';
import { writeFiles } from '../support/disk-files';
import { casePaths, expect, exportReport, test } from '../support/page';
import { open } from '../support/views';

const TAR_GZ = 'archive-sagemaker-tar-gz';

for (const name of [TAR_GZ, 'archive-sb3-zip', 'archive-pt2']) {
  test(`${name} opens on its model`, async ({ page }) => {
    await open(page, name);
    expect(mismatches(await exportReport(page), madeCase(name).expected)).toEqual([]);
  });
}

test('an archive that is cut says so, whatever could be kept of it', async ({ page }) => {
  await open(page, writeFiles({ 'model.tar.gz': readFileSync(casePaths(TAR_GZ)[0]).subarray(0, -4) }));
  await expect(page.getByText('model.tar.gz is cut short').first()).toBeVisible();
});
