import { volume, type Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';

/** How many times the median channel's mean magnitude an outlier has. Trained layers commonly reach 3 or 4. */
const OUTLIER_RATIO = 10;
/** More than this share of the channels are a second population, and no outliers. */
const FEW = { share: 0.02, min: 2 };
/** With fewer channels, or fewer values in each, one stands out by chance. */
const MIN_LENGTH = 16;
/** A stack of matrices, such as a layer's experts, is judged as siblings are. */
const STACK = { minMatrices: 4, ratio: 5 };
/** The kernel reads a float16 NaN as a number from 2^16 to 2^17, and all float16 values 2^112 times too small. */
const HALF_NAN = 2 ** (16 - 112);

/** All that is kept of a tensor's channel sums. */
export interface OddChannels {
  /** The indices along axis 0 that hold only zeros, unless all do. */
  zeroRows?: number[];
  /** `ratio` is the greatest one's mean magnitude over the median's. */
  outliers?: { axis: number; indices: number[]; ratio: number };
  /** The channels that may have NaN, unless that is all of them. Only the count of NaN tells whether it fills them. */
  nanChannels?: { axis: number; indices: number[] };
}

export function oddChannelsOf(sums: (Float64Array | undefined)[], shape: Shape, dtype: DType): OddChannels | undefined {
  const zeros = sums[0] ? indicesWhere(sums[0], (sum) => sum === 0) : [];
  const zeroRows = zeros.length > 0 && zeros.length < shape[0] ? zeros : undefined;
  const isJudged = shape.length === 2 && Math.min(...shape) >= MIN_LENGTH;
  const isStack = shape.length === 3 && shape[0] >= STACK.minMatrices && shape[1] * shape[2] >= MIN_LENGTH ** 2;
  const outliers = (isJudged || isStack ? sums : [])
    .flatMap((along, axis) => (along && outliersAmong(along, axis, isStack ? STACK.ratio : OUTLIER_RATIO)) ?? [])
    .sort((a, b) => b.ratio - a.ratio)
    .at(0);
  const nanChannels = nanChannelsOf(sums, shape, dtype);
  if (!zeroRows && !outliers && !nanChannels) return undefined;
  return { ...(zeroRows && { zeroRows }), ...(outliers && { outliers }), ...(nanChannels && { nanChannels }) };
}

function nanChannelsOf(sums: (Float64Array | undefined)[], shape: Shape, dtype: DType): OddChannels['nanChannels'] {
  const candidates = sums.map((along, axis) => {
    const full = (HALF_NAN * volume(shape)) / shape[axis];
    const mayHaveNaN = (sum: number): boolean =>
      Number.isNaN(sum) || (dtype === 'float16' && sum >= HALF_NAN && sum < 2 * full);
    return { axis, indices: along ? indicesWhere(along, mayHaveNaN) : [] };
  });
  return candidates.find(({ axis, indices }) => indices.length > 0 && indices.length < shape[axis]);
}

function outliersAmong(sums: Float64Array, axis: number, minRatio: number): OddChannels['outliers'] {
  let least = Infinity;
  let greatest = 0;
  for (let at = 0; at < sums.length; at++) {
    if (sums[at] > 0) least = Math.min(least, sums[at]);
    greatest = Math.max(greatest, sums[at]);
  }
  // This spares most tensors the sorting.
  if (!Number.isFinite(greatest) || greatest < minRatio * least) return undefined;
  const nonZero = sums.filter((sum) => sum > 0).sort();
  const median = nonZero[(nonZero.length - Number(nonZero.length < MIN_LENGTH)) >> 1];
  const indices = indicesWhere(sums, (sum) => sum >= minRatio * median);
  if (indices.length === 0 || indices.length > Math.max(FEW.min, FEW.share * nonZero.length)) return undefined;
  return { axis, indices, ratio: Number((greatest / median).toPrecision(2)) };
}

function indicesWhere(sums: Float64Array, test: (sum: number) => boolean): number[] {
  const found: number[] = [];
  for (let at = 0; at < sums.length; at++) if (test(sums[at])) found.push(at);
  return found;
}
