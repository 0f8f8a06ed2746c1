import { expect, test } from 'vitest';
import { bytesOfView, toNumbers } from '../core/tensor/elements';
import { caster } from '../models/recipes/cast';
import { KERNEL_FLOATS } from './kernels';
import { multiplyRows } from './products';

const noise = (count: number) => Float32Array.from({ length: count }, (_, at) => Math.sin(at * at));
const SHAPES = [
  [1, 1, 1],
  [37, 13, 3],
  [64, 2056, 2],
  [70, 1031, 5],
];

test.each(
  KERNEL_FLOATS.flatMap((dtype) => SHAPES.map(([rows, columns, tokens]) => ({ dtype, rows, columns, tokens }))),
)(
  '$rows rows of $columns $dtype times $tokens tokens are the plain product',
  async ({ dtype, rows, columns, tokens }) => {
    const bytes = caster('float32', dtype)(bytesOfView(noise(rows * columns)));
    const [weights, inputs] = [toNumbers(dtype, bytes), noise(tokens * columns).reverse()];
    async function* runs() {
      for (let at = 0; at < bytes.length; at += 1004) yield bytes.subarray(at, at + 1004);
    }
    const plain = Array.from({ length: tokens * rows }, (_, at) => {
      const [input, row] = [Math.floor(at / rows) * columns, (at % rows) * columns];
      return weights
        .subarray(row, row + columns)
        .reduce((sum, weight, column) => sum + weight * inputs[input + column], 0);
    });
    const product = await multiplyRows({ dtype, rows, columns, runs: runs(), inputs }, async () => {});
    expect([...product]).toEqual(plain.map((value) => expect.closeTo(value, 3)));
  },
);
