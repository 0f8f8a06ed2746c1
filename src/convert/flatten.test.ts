import { expect, test } from 'vitest';
import { flattenedInputs } from './flatten';

function inputsOf(shapes) {
  const kernels = Object.entries(shapes).map(([name, shape]) => ({ name, shape, depthwise: false }));
  const { channels, doubtful } = flattenedInputs(kernels);
  return [
    Object.fromEntries([...channels].map(([{ name }, count]) => [name, count])),
    doubtful.map(({ name }) => name),
  ];
}

const STACK = { a: [3, 3, 1, 8], b: [3, 3, 8, 16], c: [3, 3, 16, 16] };

test.each([
  ['a flatten', { ...STACK, hidden: [784, 32], out: [32, 10] }, { hidden: 16 }, []],
  ['two heads on one flatten', { ...STACK, one: [784, 10], two: [784, 4] }, { one: 16, two: 16 }, []],
  ['global pooling', { ...STACK, out: [16, 10] }, {}, []],
  ['no convolution', { hidden: [784, 32], out: [32, 10] }, {}, []],
  ['two branches that both fit', { ...STACK, side: [1, 1, 8, 4], out: [64, 10] }, {}, ['out']],
  ['features that were joined to others', { ...STACK, out: [787, 10] }, {}, ['out']],
  ['a layer as wide as the flatten', { ...STACK, hidden: [64, 64], out: [64, 10] }, { hidden: 16 }, ['out']],
  ['a decoder', { seed: [128, 784], deconv: [3, 3, 1, 16] }, {}, ['seed']],
])('%s', (_, shapes, channels, doubtful) => {
  expect(inputsOf(shapes)).toEqual([channels, doubtful]);
});
