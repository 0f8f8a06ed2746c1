import { rowMajorStrides, type Shape } from '../core/model/box';
import type { Tensor } from '../core/model/tensor';
import { fail } from '../core/model/problem';

export function checkOrders(orders: number[][]): void {
  for (const order of orders) {
    if (order.toSorted((a, b) => a - b).some((axis, index) => axis !== index)) {
      fail(
        'unsupported',
        `${order.join(', ')} is not an order of axes: it must have each of 0 to ${order.length - 1} once.`,
      );
    }
  }
}

/** As `numpy.transpose`. Nothing moves: the slices only get other strides, and reading does the rest. */
export function permuted(tensor: Tensor, order: number[]): Tensor {
  const reorder = (values: Shape): Shape => order.map((axis) => values[axis]);
  const slices = tensor.slices.map((slice) => ({
    ...slice,
    start: reorder(slice.start),
    size: reorder(slice.size),
    async open() {
      const data = await slice.open();
      return { ...data, strides: reorder(data.strides ?? rowMajorStrides(slice.size)) };
    },
  }));
  return { ...tensor, shape: reorder(tensor.shape), slices };
}
