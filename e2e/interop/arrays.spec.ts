import { casePaths, expect, test } from '../support/page';
import { converted, expectedOf, expectTensors } from './cases';
import { pythonScript } from './library';

const arrays = pythonScript('rest', 'arrays.py');

for (const name of ['safetensors-dtypes', 'tf-v1-dtypes', 'tf-v1-names', 'lamp-scalars-empty']) {
  test(`safetensors reads ${name}`, async ({ page }) => {
    const [path] = await converted(page, name, 'safetensors');
    const lacks = { widened: /^q/, lost: /string|complex128/ };
    expectTensors(await arrays('load_safetensors', path), expectedOf(name).tensors, lacks);
  });

  test(`PyTorch reads ${name}, also mapped`, async ({ page }) => {
    const [path] = await converted(page, name, 'pytorch');
    for (const mapped of [false, true])
      expectTensors(await arrays('load_torch', path, mapped), expectedOf(name).tensors, {
        widened: /^q/,
        lost: /string/,
      });
  });

  test(`NumPy reads ${name}`, async ({ page }) => {
    const [path] = await converted(page, name, 'numpy');
    expectTensors(await arrays('load_numpy', path), expectedOf(name).tensors, { widened: /^(q|bfloat16|float8)/ });
  });
}

test('safetensors reads shards by their index', async ({ page }) => {
  const paths = await converted(page, 'tf-v1-many-tensors', 'safetensors', (dialog) =>
    dialog.getByLabel('Shard size in MB').fill('0.1'),
  );
  expect(paths.length).toBeGreaterThan(2);
  const index = paths.find((path) => path.endsWith('.index.json'));
  expectTensors(await arrays('load_shards', index), expectedOf('tf-v1-many-tensors').tensors);
});

test('NumPy reads a .npy', async ({ page }) => {
  const [right] = expectedOf('numpy-fortran-order').tensors;
  const [path] = await converted(page, 'numpy-fortran-order', 'numpy', (dialog) =>
    dialog.getByLabel('as .npy').check(),
  );
  expectTensors(await arrays('load_numpy', path), [{ ...right, name: 'kernel-converted' }]);
});

for (const [name, load] of [
  ['pytorch-dcp-2d', 'load_distributed'],
  ['pytorch-views', 'load_torch'],
]) {
  test(`${name} as safetensors is what PyTorch loads`, async ({ page }) => {
    const [path] = await converted(page, name, 'safetensors');
    expectTensors(await arrays('load_safetensors', path), await arrays(load, casePaths(name)[0]));
  });
}
