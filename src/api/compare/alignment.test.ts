import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { concatBytes, encodeText } from '../../core/io/bytes';
import { bytesOfView } from '../../core/tensor/elements';
import { madeCase } from '../../testing/corpus';
import { comparisonOf, filesAt, filesOf } from '../../testing/sessions';

/** A safetensors file of float32 tensors, each given as its shape and its values. */
function model(tensors: Record<string, [number[], number[]]>) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, [shape, values]]) => [
    name,
    { dtype: 'F32', shape, data_offsets: [end, (end += 4 * values.length)] },
  ]);
  const header = encodeText(JSON.stringify(Object.fromEntries(entries)));
  const data = Object.values(tensors).map(([, values]) => bytesOfView(Float32Array.from(values)));
  return filesOf({
    'm.safetensors': concatBytes([bytesOfView(BigUint64Array.of(BigInt(header.length))), header, ...data]),
  });
}

function sidesOf(name) {
  const { folder, expected } = madeCase(name);
  return { expected, hub: filesAt(`${folder}/${expected.a}`), gguf: filesAt(`${folder}/${expected.b}`) };
}

test.each(['gguf-llama-f32', 'gguf-llama-f16', 'gguf-llama-q8-0'])(
  '%s lines up with its source, as NumPy has it',
  async (name) => {
    const { expected, hub, gguf } = sidesOf(name);
    const { tensors, rules, onlyInA, onlyInB, otherLayout } = await comparisonOf(hub, gguf);
    for (const { b, relativeL2 } of expected.pairs)
      expect(tensors.find((one) => one.name === b).relativeL2, b).toBeCloseTo(relativeL2, 9);
    expect([onlyInA, onlyInB, otherLayout]).toEqual([[], [], []]);
    expect(rules).toEqual([
      { rule: 'gguf-names', pairs: 21 },
      { rule: 'gguf-rows', pairs: 4 },
    ]);
  },
);

test('the row order is undone from either side, and without that rule it is named as the cause', async () => {
  const { hub, gguf } = sidesOf('gguf-llama-f32');
  expect((await comparisonOf(gguf, hub)).same).toBe(true);
  const { otherLayout, same, verdict } = await comparisonOf(hub, gguf, ['gguf-rows']);
  expect(otherLayout.map(({ layout }) => layout)).toEqual(indices(4).map(() => "with its rows in llama.cpp's order"));
  expect([same, verdict]).toEqual([false, expect.stringContaining('4 would match with the values in another order')]);
});

test('wrappers are seen through, unless that would be a guess or is turned off', async () => {
  const [one, two] = [
    [[2], [1, 2]],
    [[2], [3, 5]],
  ];
  const wrapped = model({ 'state_dict._orig_mod.fc.weight': one, 'module.x': one, 'model.x': two });
  const plain = model({ 'fc.weight': two, x: [[2], [7, 9]] });
  expect(await comparisonOf(wrapped, plain)).toMatchObject({
    tensors: [{ name: 'fc.weight' }],
    onlyInB: ['x'],
    rules: [{ rule: 'wrappers' }],
  });
  expect((await comparisonOf(wrapped, plain, ['wrappers'])).rules).toEqual([]);
});

const SQUARE = [1, -2, 3, -4, 5, -6, 7, 8, -9];
const TRANSPOSED = [1, -4, 7, -2, 5, 8, 3, -6, -9];

test("TensorFlow's names and kernels are paired with PyTorch's, in both directions", async () => {
  const tensorflow = model({
    'layer_1/dense/kernel:0': [[3, 3], SQUARE],
    'conv/kernel': [
      [1, 1, 2, 3],
      [1, 2, 3, 4, 5, 6],
    ],
    'bn/gamma': [[1], [2]],
    'embed/embeddings': [[3, 3], SQUARE],
  });
  const torch = model({
    'layer.1.dense.weight': [[3, 3], TRANSPOSED],
    'conv.weight': [
      [3, 2, 1, 1],
      [1, 4, 2, 5, 3, 6],
    ],
    'bn.weight': [[1], [2]],
    'embed.weight': [[3, 3], SQUARE],
  });
  const rules = [
    { rule: 'spellings', pairs: 4 },
    { rule: 'kernels', pairs: 2 },
  ];
  for (const [a, b] of [
    [tensorflow, torch],
    [torch, tensorflow],
  ])
    expect(await comparisonOf(a, b)).toMatchObject({ same: true, rules, otherShape: [] });
});

test.each([
  [{ 'fc/kernel': [[3, 3], SQUARE] }, { 'fc.weight': [[3, 3], SQUARE] }, 'as it is stored'],
  [{ w: [[3, 3], SQUARE] }, { w: [[3, 3], TRANSPOSED] }, 'transposed'],
  [
    {
      w: [
        [2, 3],
        [1, 2, 3, 4, 5, 6],
      ],
    },
    {
      w: [
        [3, 2],
        [1, 4, 2, 5, 3, 6],
      ],
    },
    'transposed',
  ],
])('%j matches %j only %s', async (a, b, layout) => {
  expect(await comparisonOf(model(a), model(b))).toMatchObject({ same: false, otherLayout: [{ layout }] });
});
