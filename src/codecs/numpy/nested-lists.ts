import { indices } from '../../core/collections';
import { rowMajorStrides, type Shape } from '../../core/model/box';

type Nested<Item> = Item | Nested<Item>[];

/** As NumPy's `tolist`: a list for each axis, and for the shape () the value itself. */
export function nestedLists<Item>(values: Item[], shape: Shape, strides: Shape = rowMajorStrides(shape)): Nested<Item> {
  const from = (axis: number, at: number): Nested<Item> =>
    axis === shape.length
      ? values[at]
      : indices(shape[axis]).map((index) => from(axis + 1, at + index * strides[axis]));
  return from(0, 0);
}
