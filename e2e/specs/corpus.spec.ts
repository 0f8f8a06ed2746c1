// The readers are the same in Node, where src/api/corpus.test.ts has every case.
import { caseOfEachFormat, madeCase, mismatches } from '../../src/testing/corpus';
import { chooseFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button } from '../support/views';

/** These inflate with other code in a browser than in Node, or load a decoder on demand. */
const COMPRESSED = ['pytorch-deflated', 'tfrecord-gzip', 'hdf5-plugin-filters', 'zarr-v2-codecs', 'zarr-v3-codecs'];
const DAMAGED = ['tf-v1-missing-shard', 'recordio-truncated', 'lamp-short-blob', 'safetensors-lfs-pointer'];

for (const [kind, cases] of Object.entries({
  'one case of each format': caseOfEachFormat(),
  'compressed cases': COMPRESSED.map(madeCase),
  'damaged cases': DAMAGED.map(madeCase),
})) {
  // One page for all, since starting a page takes longer than a case does.
  test(`the report is right for ${kind}`, async ({ page }) => {
    test.setTimeout(30_000 * cases.length);
    for (const { name, dropped, expected } of cases) {
      await test.step(name, async () => {
        await chooseFiles(page, dropped);
        await expect(page.getByTestId('status')).toHaveAttribute('data-state', /ready|failed/, { timeout: 60_000 });
        expect.soft(mismatches(await exportReport(page), expected), name).toEqual([]);
        await expect.soft(page.getByText('could not be drawn'), name).toBeHidden();
        await button(page, 'Tensorglass').click();
        await waitForState(page, 'empty');
      });
    }
  });
}
