import type { Locator } from '@playwright/test';
import { casePaths, expect, test } from '../support/page';
import { converted, expectedOf, expectTensors } from './cases';
import { pythonScript } from './library';

const tensorflow = pythonScript('tf', 'checkpoints.py');
const arrays = pythonScript('rest', 'arrays.py');
const LACKS = { widened: /^(bfloat16|float8|qu?int16)/ };

const reshard = (slices: number, axis: number, files: number) => async (dialog: Locator) => {
  for (const [name, value] of Object.entries({ Slices: slices, Axis: axis, Files: files })) {
    await dialog.getByRole('textbox', { name, exact: true }).fill(String(value));
  }
};

for (const name of ['tf-v2-dtypes', 'tf-v1-edge-values', 'tf-v1-names', 'tf-v1-many-tensors', 'lamp-scalars-empty']) {
  test(`Restore reads ${name} as V1`, async ({ page }) => {
    const [path] = await converted(page, name, 'tf-v1');
    expectTensors(await tensorflow('restore', path), expectedOf(name).tensors, LACKS);
  });
}

test('load_checkpoint reads a sharded source once it is joined', async ({ page }) => {
  const [path] = await converted(page, 'tf-v1-sharded', 'tf-v1');
  expectTensors(await tensorflow('load_checkpoint', path), expectedOf('tf-v1-sharded').tensors);
});

for (const [name, slices, axis, files] of [
  ['tf-v2-dtypes', 2, 0, 1],
  ['tf-v1-slices', 3, 1, 4],
  ['tf-v1-long-extents', 7, 1, 9],
] as const) {
  test(`Restore joins ${name} from ${slices} slices on axis ${axis} in ${files} files`, async ({ page }) => {
    const paths = await converted(page, name, 'tf-v1', reshard(slices, axis, files));
    expect(paths).toHaveLength(files);
    const pattern = paths[0].replace('-00000-of-', '-?????-of-');
    expectTensors(await tensorflow('restore', pattern), expectedOf(name).tensors, LACKS);
    if (files > 1)
      await expect(tensorflow('load_checkpoint', pattern)).rejects.toThrow(/Sliced checkpoints|not supported/);
  });
}

test('a sliced V2 bundle as safetensors is what TensorFlow loads', async ({ page }) => {
  const index = casePaths('tf-v2-slices').find((path) => path.endsWith('.index')) ?? '';
  const slices = Object.fromEntries(expectedOf('tf-v2-slices').tensors.map(({ name, slices }) => [name, slices]));
  const [path] = await converted(page, 'tf-v2-slices', 'safetensors');
  const loaded = await tensorflow('restore_bundle', index.replace(/\.index$/, ''), slices);
  expectTensors(await arrays('load_safetensors', path), loaded, { lost: /string/ });
});
