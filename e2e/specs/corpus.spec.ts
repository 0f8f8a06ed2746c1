import { groupBy } from '../../src/core/collections';
import { corpusCases, mismatches } from '../../src/testing/corpus';
import { chooseFiles, expect, exportReport, test, waitForState } from '../support/page';
import { button } from '../support/views';

// One page for each format, since starting a page takes longer than a case does.
for (const [format, cases] of groupBy(corpusCases(), ({ expected }) => expected.format)) {
  test(`the report of every ${format} case is right`, async ({ page }) => {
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
