import { readFileSync } from 'node:fs';
import { safetensorsFile } from '../../src/testing/built-files';
import { audit } from '../support/axe';
import { writeFiles } from '../support/disk-files';
import { expect, test } from '../support/page';
import { button, grid, open, showTab } from '../support/views';

const read = (name) => readFileSync(new URL(`../corpus/tokenizers/byte-level/${name}`, import.meta.url), 'utf8');
const { size, ids, sentence } = JSON.parse(read('expected.json'));

test('a sentence is cut, and a token leads to its embedding row', async ({ page }) => {
  const data = Float32Array.from({ length: 4 * size }, (_, at) => 1000 + at);
  const weights = safetensorsFile({ 'wte.weight': { dtype: 'F32', shape: [size, 4], data } });
  await open(page, writeFiles({ 'model.safetensors': weights, 'tokenizer.json': read('tokenizer.json') }));
  await showTab(page, 'Metadata');
  await page.getByRole('searchbox').fill(sentence.text);
  await expect(page.getByRole('region', { name: 'Cut into tokens' }).getByRole('button')).toHaveText(
    sentence.ids.map((id) => new RegExp(`\\D${id}$`)),
  );
  await page.getByRole('searchbox').fill('你好');
  const [id] = ids['你好'];
  await expect(page.getByRole('region', { name: 'Tokens', exact: true }).getByRole('listitem').first()).toContainText(
    `你好id ${id}`,
  );
  await audit(page, 'tokens');
  await button(page, `Row ${id} of wte.weight`).click();
  await expect(grid(page, 'Values').getByRole('gridcell', { selected: true }).first()).toHaveText(
    String(1000 + 4 * id),
  );
});
