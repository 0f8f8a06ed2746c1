import type { Job } from '../../core/io/job';
import { bandsOf, volume, type Box } from '../../core/model/box';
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

/** Reads a box a band at a time, and counts that as the job's progress. */
export async function* bandsRead<Read>(
  read: (band: Box) => Promise<Read>,
  box: Box,
  job: Job,
): AsyncGenerator<Read & { band: Box }> {
  job.expect(volume(box.size));
  for (const band of bandsOf(box, BAND_CELLS)) {
    yield { ...(await read(band)), band };
    await job.step(volume(band.size));
  }
}

/** What stands for a cell that no slice holds, or that several do. */
export function whyAbsent(sources: number): 'missing' | 'overlap' {
  return sources > 0 ? 'overlap' : 'missing';
}
