// The shapes that are expected are those of PyTorch's own layers.
import { expect, test } from 'vitest';
import { volume } from '../core/model/box';
import { safetensorsFile } from '../testing/built-files';
import { roundTrip } from '../testing/conversions';
import { filesAt, filesOf, scannedSession } from '../testing/sessions';

async function ported(files) {
  const request = { to: 'safetensors', portToPytorch: true, dropOptimizer: true };
  const { plan, reopened } = await roundTrip(await scannedSession(files), request);
  const shapes = Object.fromEntries(reopened.tensors.map(({ name, shape }) => [name, shape]));
  return { shapes, said: plan.notes.map(({ message }) => message).join('\n') };
}

function withShapes(shapes) {
  const tensors = Object.entries(shapes).map(([name, shape]) => [
    name,
    { dtype: 'F32', shape, data: new Float32Array(volume(shape)).map((_, at) => at + 1) },
  ]);
  return filesOf({ 'm.safetensors': safetensorsFile(Object.fromEntries(tensors)) });
}

test.each(['archive', 'weights'])("Keras 3's numbered variables are ported by their layers (%s)", async (kind) => {
  const { shapes, said } = await ported(filesAt(`e2e/corpus/made/hdf5-keras3-${kind}`));
  expect(Object.values(shapes)).toEqual(
    expect.arrayContaining([
      [4, 1, 3, 3],
      [12, 144],
      [3, 12],
    ]),
  );
  expect(said).toContain('4 channels at 36 positions');
});

test("weights that a checkpoint lists under Keras 3's optimizer get their layers' names", async () => {
  const { shapes } = await ported(filesAt('e2e/corpus/made/tf-v2-keras3-optimizer'));
  const matrices = Object.entries(shapes).filter(([, { length }]) => length === 2);
  expect(matrices).toEqual([
    [expect.stringMatching(/\.weight$/), [8, 2]],
    [expect.stringMatching(/\.weight$/), [3, 8]],
  ]);
});

test('a depthwise kernel that is called just that is known by its bias or its layer', async () => {
  const { shapes } = await ported(
    withShapes({
      'b/kernel': [3, 3, 4, 2],
      'b/bias': [8],
      'conv_dw_1/kernel': [3, 3, 8, 1],
      'c/kernel': [3, 3, 8, 1],
      'c/bias': [1],
    }),
  );
  expect(shapes).toMatchObject({
    'b.weight': [8, 1, 3, 3],
    'conv_dw.1.weight': [8, 1, 3, 3],
    'c.weight': [1, 8, 3, 3],
  });
});

test('a dense layer is not taken to follow a flatten where it may follow a recurrent layer', async () => {
  const { said } = await ported(withShapes({ 'conv/kernel': [3, 6, 4], 'lstm/kernel': [4, 32], 'out/kernel': [8, 2] }));
  expect(said).toContain('do not tell whether');
  expect(said).not.toContain('reordered');
});

test("attention's kernels are no convolutions", async () => {
  const { shapes, said } = await ported(withShapes({ 'mha/query/kernel': [8, 2, 4], 'out/kernel': [8, 2] }));
  expect(shapes['mha.query.weight']).toEqual([8, 2, 4]);
  expect(said).toMatch(/heads of attention/);
  expect(said).not.toContain('reordered');
});
