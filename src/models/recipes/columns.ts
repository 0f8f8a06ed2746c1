// Arithmetic along the rows of a tensor of floats. The results are float32.
import type { Tensor } from '../../core/model/tensor';
import { computedTensor, type Compute } from '../../core/tensor/computed';
import { TileReader } from '../../core/tensor/tile-reader';

/** Cut to a length, or filled up with zeros. */
export function withColumns(tensor: Tensor, columns: number): Tensor {
  const start = (): Compute => {
    const reader = new TileReader(tensor);
    return async (tile, into) => {
      const kept = Math.min(tile.columns, (tensor.shape.at(-1) ?? 0) - tile.column);
      into.fill(0);
      if (kept <= 0) return;
      const values = await reader.numbers({ ...tile, columns: kept });
      for (let row = 0; row < tile.rows; row++)
        into.set(values.subarray(row * kept, (row + 1) * kept), row * tile.columns);
    };
  };
  return computedTensor(tensor.name, { shape: [...tensor.shape.slice(0, -1), columns], sources: [tensor], start });
}

/** `divisors` has one for each column. */
export function dividedBy(tensor: Tensor, divisors: Tensor): Tensor {
  const start = (): Compute => {
    const [reader, divisorReader] = [new TileReader(tensor), new TileReader(divisors)];
    return async (tile, into) => {
      const [values, all] = [await reader.numbers(tile), await divisorReader.numbers()];
      for (let at = 0; at < into.length;)
        for (let column = tile.column; column < tile.column + tile.columns; column++, at++)
          into[at] = values[at] / all[column];
    };
  };
  const { name, shape, role, storedType } = tensor;
  return { ...computedTensor(name, { shape, sources: [tensor, divisors], start }), role, storedType };
}

export function shiftedBy(tensor: Tensor, amount: number): Tensor {
  const start = (): Compute => {
    const reader = new TileReader(tensor);
    return async (tile, into) => {
      const values = await reader.numbers(tile);
      for (let at = 0; at < into.length; at++) into[at] = values[at] + amount;
    };
  };
  return computedTensor(tensor.name, { shape: tensor.shape, sources: [tensor], start });
}
