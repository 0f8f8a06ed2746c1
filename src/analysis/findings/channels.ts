// Findings about some of a tensor's rows or columns.
import { volume, type Shape } from '../../core/model/box';
import { counted, grouped } from '../../core/text/humanize';
import { numberRanges } from '../../models/fold-names';
import { roleOf } from '../../models/roles';
import type { OddChannels } from '../statistics/odd-channels';
import type { Stats } from '../statistics/summary';
import { notLearned, type TensorInfo } from './exemptions';
import { toFinding, type Finding } from './findings';

/** Shorter rows can be zero by chance. */
const MIN_ROW_VALUES = 8;
/** Where this share of the other values are zeros too, the tensor is sparse, and an empty row is no news. */
const SPARSE = 0.5;
/** With fewer NaN than this in the average row or column, naming them does not help to find them. */
const MIN_NAN_PER_CHANNEL = 4;
const FAULTY_SHARE = 0.9;
/** Times the median expert, as for a matrix among its siblings. */
const FAULTY_EXPERT = 10;
const EXPERTS = /expert|_exps\b/i;
const EMBEDDING = /embed|(^|[._/])(emb|embd|wte|wpe)([._/]|$)/i;

/** `own` are the tensor's other findings. A channel is not reported as an outlier if one of them explains it. */
export function channelFindings(
  tensor: TensorInfo,
  stats: Stats,
  { zeroRows, outliers }: OddChannels,
  own: Finding[],
): Finding[] {
  const isExplained = own.some(({ kind }) => kind === 'nan' || kind === 'inf' || kind === 'outlier');
  return [
    zeroRows && zeroRowsFinding(tensor, stats, zeroRows),
    outliers && !isExplained && (tensor.shape.length === 2 ? outlierFinding : expertFinding)(tensor, stats, outliers),
  ].flatMap((finding) => finding || []);
}

/** Replaces the finding that only counts NaN, where they lie in a few rows or columns, and are enough to fill one. */
export function nanChannelsFinding(
  { name, shape }: TensorInfo,
  stats: Stats,
  { nanChannels }: OddChannels,
): Finding | undefined {
  if (!nanChannels) return undefined;
  const { axis, indices } = nanChannels;
  const isFilled = fillsChannels(shape, stats, nanChannels);
  const isGathered = stats.nan * shape[axis] >= stats.count && stats.nan >= MIN_NAN_PER_CHANNEL * indices.length;
  if (!isFilled && !isGathered) return undefined;
  return toFinding(name, {
    kind: 'nan',
    severity: 'fault',
    what: `has NaN ${isFilled ? 'in all of' : 'within'} ${channelsInWords(nanChannels)}, and nowhere else: ${grouped(stats.nan)} of ${counted(stats.count, 'value')}`,
    axis,
    indices,
    cells: { channelsOf: 'nan' },
  });
}

export function fillsChannels(shape: Shape, { count, nan }: Stats, channels: OddChannels['nanChannels']): boolean {
  return channels !== undefined && channels.indices.length * count === nan * shape[channels.axis];
}

/** Such as "rows 3–5". */
export function channelsInWords({ axis, indices }: { axis: number; indices: number[] }): string {
  return `${axis === 0 ? 'row' : 'column'}${indices.length > 1 ? 's' : ''} ${numberRanges(indices)}`;
}

function zeroRowsFinding(tensor: TensorInfo, stats: Stats, indices: number[]): Finding | undefined {
  const { name, shape } = tensor;
  const length = volume(shape) / shape[0];
  const inRows = indices.length * length;
  if (length < MIN_ROW_VALUES || stats.zeros - inRows >= SPARSE * (stats.count - inRows)) return undefined;
  const [isStack, isEmbedding] = [shape.length === 3 && EXPERTS.test(name), EMBEDDING.test(name)];
  const isMostlyDead = roleOf(tensor) === 'weight' && !isEmbedding && indices.length >= FAULTY_SHARE * shape[0];
  const isPadding = isEmbedding && indices.length === 1;
  const normalFor = notLearned(tensor, stats) ?? (isPadding ? "an embedding's padding row" : undefined);
  const cause = isEmbedding && !normalFor ? '. Such tokens are padding, or were added and never trained' : '';
  return toFinding(name, {
    kind: 'zero-rows',
    severity: isStack || isMostlyDead ? 'fault' : 'note',
    what: `has only zeros in ${grouped(indices.length)} of its ${counted(shape[0], isStack ? 'expert' : 'row')}: ${numberRanges(indices)}${cause}`,
    axis: 0,
    indices,
    cells: { channelsOf: 'zero-rows' },
    normalFor,
  });
}

function expertFinding(
  tensor: TensorInfo,
  stats: Stats,
  { indices, ratio }: NonNullable<OddChannels['outliers']>,
): Finding | undefined {
  if (!EXPERTS.test(tensor.name)) return undefined;
  const which = indices.length === 1 ? `expert ${indices[0]} is` : `experts ${numberRanges(indices)} are up to`;
  return toFinding(tensor.name, {
    kind: 'unlike-siblings',
    severity: ratio >= FAULTY_EXPERT ? 'fault' : 'note',
    what: `holds ${counted(tensor.shape[0], 'expert')}, of which ${which} ${grouped(ratio)} times as large as the median one`,
    axis: 0,
    indices,
    cells: { channelsOf: 'unlike-siblings' },
    normalFor: notLearned(tensor, stats),
  });
}

function outlierFinding(
  tensor: TensorInfo,
  stats: Stats,
  { axis, indices, ratio }: NonNullable<OddChannels['outliers']>,
): Finding {
  const line = axis === 0 ? 'row' : 'column';
  const which = indices.length === 1 ? `${line} ${indices[0]} is` : `${line}s ${numberRanges(indices)} are up to`;
  return toFinding(tensor.name, {
    kind: 'outlier-channel',
    severity: 'note',
    what: `has ${counted(indices.length, `outlier ${line}`)}: ${which} ${grouped(ratio)} times as large as the median ${line}`,
    axis,
    indices,
    cells: { channelsOf: 'outlier-channel' },
    normalFor: notLearned(tensor, stats),
  });
}
