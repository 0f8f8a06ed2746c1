import { expect, test } from 'vitest';
import { memorySource } from '../../core/io/byte-source';
import { volume, wholeBox } from '../../core/model/box';
import { bytesOfView, toNumbers } from '../../core/tensor/elements';
import { plainSlice } from '../../core/tensor/plain-slice';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import { buildTensor } from './recipe';

function counting(shape, first) {
  const bytes = bytesOfView(new Float32Array(volume(shape)).map((_, at) => first + at));
  const slices = [plainSlice(memorySource('m', bytes), 0, 'float32', wholeBox(shape))];
  return { name: `from ${first}`, dtype: 'float32', shape, slices };
}

const tensors = [counting([2, 3], 0), counting([2, 3], 10), counting([2, 1], 20), counting([1, 3], 1)];
const [x, y, column, row] = tensors.map((_, id) => ({ kind: 'stored', source: 0, id }));
const build = (recipe) => buildTensor(structuredClone(recipe), ({ id }) => tensors[id]);
const turned = { kind: 'permute', order: [1, 0], inputs: [x] };
const adapted = { kind: 'add-adapter', scale: 0.5, transposed: false, inputs: [x, row, column] };

test.each([
  [{ kind: 'slice', box: { start: [0, 1], size: [2, 2] }, inputs: [x] }, [2, 2], [1, 2, 4, 5]],
  [{ kind: 'slice', box: { start: [1, 0], size: [2, 2] }, inputs: [turned] }, [2, 2], [1, 4, 2, 5]],
  [{ kind: 'join', axis: 0, inputs: [x, row] }, [3, 3], [0, 1, 2, 3, 4, 5, 1, 2, 3]],
  [{ kind: 'join', axis: 1, inputs: [column, adapted] }, [2, 4], [20, 10, 21, 32, 21, 13.5, 25, 36.5]],
  [{ kind: 'stack', axis: 0, inputs: [x, y] }, [2, 2, 3], [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15]],
  [{ kind: 'stack', axis: 2, inputs: [x, y] }, [2, 3, 2], [0, 10, 1, 11, 2, 12, 3, 13, 4, 14, 5, 15]],
  [{ kind: 'reorder-rows', order: [1, 0], inputs: [x] }, [2, 3], [3, 4, 5, 0, 1, 2]],
  [{ kind: 'cast', to: 'bfloat16', inputs: [turned] }, [3, 2], [0, 3, 1, 4, 2, 5]],
])('recipe %# gives its values', async (recipe, shape, expected) => {
  const tensor = build(recipe);
  const values = [];
  for await (const run of streamRowMajor(tensor)) values.push(...toNumbers(tensor.dtype, run));
  expect([tensor.shape, values]).toEqual([shape, expected]);
});

test('inputs that do not fit are refused', () => {
  expect(() => build({ kind: 'join', axis: 0, inputs: [x, column] })).toThrow('cannot be joined along axis 0');
  expect(() => build({ kind: 'slice', box: wholeBox([3, 3]), inputs: [x] })).toThrow('outside');
});
