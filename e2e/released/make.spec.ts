// Writes e2e/corpus/released. Build the release in another folder, and then:
//   TENSORGLASS_DIST=that/folder/dist npx playwright test --config e2e/released
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { casePaths, reportOf, test } from '../support/page';
import { CONVERSIONS, convert, RELEASED, REPORTS } from './conversions';

const store = (path: string, report: unknown) => writeFile(join(RELEASED, path), `${JSON.stringify(report)}\n`);

for (const [name, conversion] of Object.entries(CONVERSIONS)) {
  test(`files: ${name}`, async ({ page }) => {
    const paths = await convert(page, conversion, join(RELEASED, 'files', name));
    // Neither a zip of images nor an index alone is a checkpoint.
    if (paths.every((path) => /\.(zip|idx)$/.test(path))) return;
    await store(`files/${name}.json`, await reportOf(page, paths.sort()));
  });
}

for (const [name, cases] of Object.entries(REPORTS)) {
  test(`report: ${name}`, async ({ page }) => {
    const [a, b] = cases.map(casePaths);
    await store(`reports/${name}.json`, await reportOf(page, a, b));
  });
}
