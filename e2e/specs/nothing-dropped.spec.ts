import { madeCase } from '../../src/testing/corpus';
import { lampList } from '../../src/testing/built-files';
import { convertTo } from '../support/convert';
import { writeFiles } from '../support/disk-files';
import { dropFiles, expect, exportReport, test, waitForState } from '../support/page';
import { open, showTab } from '../support/views';

const hashes = (tensors: { name: string; sha256?: string }[]) =>
  new Map(tensors.map((each) => [each.name, each.sha256]));

for (const name of ['pytorch-numpy-inside', 'safetensors-dcp-shards', 'pytorch-dcp-rank-metadata']) {
  test(`${name} is converted whole @slow`, async ({ page }, { outputDir }) => {
    await open(page, name);
    const paths = await convertTo(page, 'safetensors', outputDir);
    await page.goto('./');
    await open(page, paths);
    const [{ tensors, problems }] = (await exportReport(page)).checkpoints;
    expect([hashes(tensors), problems]).toEqual([hashes(madeCase(name).expected.tensors), []]);
  });
}

for (const [name, words] of Object.entries({
  'safetensors-stale-index': 'model.safetensors.index.json is out of date',
  'tf-v2-interrupted-save': 'is what a TensorFlow save leaves if it fails',
  'pytorch-nameless-values': '2 storages of 32 B and 1 NumPy array to which no name leads',
})) {
  test(`${name} opens, and the verdict has a warning that names the cause`, async ({ page }) => {
    await open(page, name);
    await showTab(page, 'Health');
    await expect(page.getByRole('heading', { name: /^1 warning, and no fault\./ })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Problems in reading' })).toContainText(words);
  });
}

const { list, ...blob } = lampList({ w: [1, 2] });
for (const [words, descriptor] of Object.entries({
  'has a comment at line 1': `// step 7\n${String(list)}`,
  'UTF-16 without a byte order mark': Buffer.from(String(list), 'utf16le'),
})) {
  test(`a descriptor is refused with its cause: ${words}`, async ({ page }) => {
    await dropFiles(page, writeFiles({ list: descriptor, ...blob }));
    await waitForState(page, 'failed');
    await expect(page.getByText(words)).toBeVisible();
  });
}
