// What release 0.1.0 wrote still opens, what it reported still holds, and its conversions give the same files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CONVERSIONS, convert, RELEASED, REPORTS } from '../released/conversions';
import { casePaths, expect, reportOf, test } from '../support/page';

/** Fields may be added, and sentences reworded. The last bits of a sum depend on the order of reading. */
function stillTrue(value: unknown, key = ''): unknown {
  if (key === 'message' || key === 'verdict') return expect.stringMatching(/\w/);
  if (typeof value === 'number' && !Number.isInteger(value))
    return expect.closeTo(value, 10 - Math.log10(Math.abs(value)));
  if (Array.isArray(value)) return value.map((item) => stillTrue(item));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, stillTrue(field, name)]));
}

/** Under the release's name, no reader would have taken this index for its record file's. */
const CORRECTED = { 'lines-converted.idx': 'lines.idx' };

const stored = (path: string) => stillTrue(JSON.parse(readFileSync(path, 'utf8'))) as Record<string, unknown>;
const contents = (paths: string[], renamed = {}) =>
  Object.fromEntries(paths.map((path) => [renamed[basename(path)] ?? basename(path), readFileSync(path, 'latin1')]));

for (const [name, conversion] of Object.entries(CONVERSIONS)) {
  const folder = join(RELEASED, 'files', name);
  const files = () => readdirSync(folder).map((file) => join(folder, file));

  test(`${name}: today's files have the release's names and bytes @slow`, async ({ page }, { outputDir }) => {
    expect(contents(await convert(page, conversion, outputDir))).toEqual(contents(files(), CORRECTED));
  });

  if (!existsSync(`${folder}.json`)) continue;
  test(`${name}: the release's files open whole, with the same hashes @slow`, async ({ page }) => {
    const report = await reportOf(page, files());
    expect(report).toMatchObject(stored(`${folder}.json`));
    expect(report.checkpoints).toMatchObject([{ scanned: true, problems: [] }]);
  });
}

for (const [name, cases] of Object.entries(REPORTS)) {
  test(`every field of the release's report of ${name} still holds @slow`, async ({ page }) => {
    const [a, b] = cases.map(casePaths);
    expect(await reportOf(page, a, b)).toMatchObject(stored(join(RELEASED, 'reports', `${name}.json`)));
  });
}
