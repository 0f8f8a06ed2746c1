import type { Tensor } from '../../core/model/tensor';
import { computedTensor, type Compute } from '../../core/tensor/computed';
import type { Numbers } from '../../core/tensor/elements';
import { permuted } from '../../core/tensor/reorder';
import { RowReader } from '../../core/tensor/row-reader';
import { TileReader } from '../../core/tensor/tile-reader';

export interface AdapterScaling {
  scale: number;
  /** The weight is [in, out]. */
  transposed: boolean;
}

/** From a weight, A, B and for DoRA the magnitude. Only the right factor is held whole: the rest is read by rows. */
export function withAdapter(sources: Tensor[], scaling: AdapterScaling): Tensor {
  const [{ name, shape, role }] = sources;
  return { ...computedTensor(name, { shape, sources, start: () => adder(sources, scaling) }), role };
}

function adder(sources: Tensor[], { scale, transposed }: AdapterScaling): Compute {
  const [[start, a, b], magnitude] = [sources, sources.at(3)];
  const [rank] = a.shape;
  const base = new RowReader(start);
  const [left, right] = (transposed ? [permuted(a, [1, 0]), permuted(b, [1, 0])] : [b, a]).map(
    (one) => new RowReader(one),
  );
  const magnitudes = magnitude && new TileReader(magnitude);
  const { columns } = base;
  const sum = new Float64Array(columns);
  return async (tile, into) => {
    const first = tile.row * start.shape[start.shape.length - 1] + tile.column;
    const row = Math.floor(first / columns);
    const rows = Math.ceil((first + into.length) / columns) - row;
    const [terms, factors, lengths] = [await right.read(), await left.read(row, rows), await magnitudes?.numbers()];
    const weights = await base.read(row, rows);
    for (let at = 0; at < rows; at++) {
      sum.set(weights.subarray(at * columns, (at + 1) * columns));
      addProduct(sum, factors.subarray(at * rank, (at + 1) * rank), terms, scale);
      if (lengths) rescale(sum, lengths[row + at]);
      const offset = (row + at) * columns - first;
      into.set(sum.subarray(Math.max(0, -offset), into.length - offset), Math.max(0, offset));
    }
  };
}

/** `sum += scale * factors @ terms`. Four terms a pass save most of the loads and stores of `sum`. */
function addProduct(sum: Float64Array, factors: Numbers, terms: Numbers, scale: number): void {
  const { length } = sum;
  let k = 0;
  for (; k + 4 <= factors.length; k += 4) {
    const [f0, f1, f2, f3] = [
      scale * factors[k],
      scale * factors[k + 1],
      scale * factors[k + 2],
      scale * factors[k + 3],
    ];
    for (let i = 0, at = k * length; i < length; i++, at++)
      sum[i] += f0 * terms[at] + f1 * terms[at + length] + f2 * terms[at + 2 * length] + f3 * terms[at + 3 * length];
  }
  for (; k < factors.length; k++) {
    const factor = scale * factors[k];
    for (let i = 0; i < length; i++) sum[i] += factor * terms[k * length + i];
  }
}

function rescale(row: Float64Array, length: number): void {
  let squares = 0;
  for (let i = 0; i < row.length; i++) squares += row[i] * row[i];
  const factor = length / Math.sqrt(squares);
  for (let i = 0; i < row.length; i++) row[i] *= factor;
}
