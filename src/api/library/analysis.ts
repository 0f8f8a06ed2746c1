// A tensor's histogram and singular values. Unlike the page, these cannot show what is missing, so they throw.
import type { Interval } from '../../analysis/statistics/distribution';
import { summarize, type Summary } from '../../analysis/statistics/summary';
import type { Job } from '../../core/io/job';
import { shapeText, volume, wholeBox, type Box } from '../../core/model/box';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { numericBytes } from '../../core/tensor/elements';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { Entry } from '../open/entry';
import { withUnchangedFiles, type FileOrigin } from '../open/origin';
import { histogramOf } from '../values/histogram';
import { spectrumOf } from '../values/spectrum';
import type { Histogram, HistogramOptions, Spectrum } from './types';
import { readable } from './values';

const MAX_BINS = 4096;

function numericTensor(entry: Entry, box: Box): Tensor {
  const tensor = readable(entry, box);
  if (tensor.dtype === 'string') fail('unsupported', `Tensor "${tensor.name}" holds strings, not numbers.`);
  return tensor;
}

/** Throws if a value is missing or damaged. */
function summaryOf(tensor: Tensor, box: Box, job: Job): Promise<Summary> {
  return summarize(tensor.dtype, volume(box.size), async function* () {
    for await (const run of streamRowMajor(tensor, box, job)) {
      yield numericBytes(run);
      await job.step();
    }
  });
}

export function histogram(entry: Entry, origin: FileOrigin, options: HistogramOptions, job: Job): Promise<Histogram> {
  const { range, bins } = options;
  if (range && !(range.length === 2 && range.every(Number.isFinite) && range[0] <= range[1]))
    throw new RangeError('The range must be two finite numbers, the lower one first.');
  if (bins !== undefined && !(Number.isInteger(bins) && bins >= 1 && bins <= MAX_BINS))
    throw new RangeError(`The number of bins must be an integer from 1 to ${MAX_BINS}.`);
  const box = wholeBox(entry.tensor.shape);
  const tensor = numericTensor(entry, box);
  return withUnchangedFiles([origin], async () => {
    const { min, max, nan, posInf, negInf } = (await summaryOf(tensor, box, job)).stats;
    if (!range && min === null) fail('unsupported', `Tensor "${tensor.name}" has no finite value to make bins for.`);
    const whole: Interval = [Number(min), Number(max)];
    return { ...(await histogramOf(entry, range ?? whole, job, { bins })), nan, posInf, negInf };
  });
}

export function singularValues(entry: Entry, origin: FileOrigin, box: Box, job: Job): Promise<Spectrum> {
  const tensor = numericTensor(entry, box);
  const { size } = box;
  // A single row or column is a matrix too, so an axis of length 1 is taken if there are not two longer ones.
  const [rowAxis, columnAxis, ...others] = [...size.keys()].sort((a, b) => size[b] - size[a]);
  if (size.length < 2 || size.includes(0) || others.some((axis) => size[axis] > 1))
    throw new RangeError(`${shapeText(size)} of "${tensor.name}" is not a matrix. Give a box that spans two axes.`);
  return withUnchangedFiles([origin], async () =>
    spectrumOf({ tensor, summary: await summaryOf(tensor, box, job) }, { box, rowAxis, columnAxis }, job),
  );
}
