import type { Box } from '../../core/model/box';
import type { Tensor } from '../../core/model/tensor';
import { numericBytes, toNumbers, type Numbers } from '../../core/tensor/elements';
import { readBox } from '../../core/tensor/read-tensor';

/** How many values are read at a time. */
export const BAND_CELLS = 2 ** 20;

/** Gives a box's values. `sources` is 1 for each cell that has one. */
export type NumberReader = (box: Box) => Promise<{ values: Numbers; sources: Uint8Array }>;

export function numbersOf(tensor: Tensor): NumberReader {
  return async (box) => {
    const { elements, sources } = await readBox(tensor, box);
    return { values: toNumbers(tensor.dtype, numericBytes(elements)), sources };
  };
}
