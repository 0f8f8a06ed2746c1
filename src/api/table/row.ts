import type { Sketch } from '../../core/model/sketch';
import { mergeMoments, NO_MOMENTS, type Moments } from '../../analysis/statistics/moments';
import type { Stats } from '../../analysis/statistics/summary';
import { volume, type Shape } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import { typeName } from '../../core/model/tensor';
import { isScannable, isWhole, type Entry } from '../open/entry';
import { storedBytes } from '../../core/model/tensor';

/** The stats of a tensor, or the totals of a group of them. */
export interface RowStats {
  /** Empty for a group of mixed types. */
  dtype: string;
  shape?: Shape;
  values: number;
  bytes: number;
  slices: number;
  stats?: Stats;
  sketch?: Sketch;
  /** The scan has not got through it yet. */
  pending: boolean;
  /** Some values are missing or damaged, and the statistics cover only the others. */
  partial: boolean;
}

/** The name that the table shows, sorts and folds by. */
export function shownName({ tensor }: Entry): string {
  return tensor.displayName ?? tensor.name;
}

export function tensorRowStats(entry: Entry): RowStats {
  const { tensor, summary } = entry;
  return {
    dtype: typeName(tensor),
    shape: tensor.shape,
    values: volume(tensor.shape),
    bytes: storedBytes(tensor),
    slices: tensor.slices.length,
    stats: summary?.stats,
    sketch: summary?.spread?.sketch,
    pending: !entry.scanned && isScannable(entry),
    partial: !isWhole(entry),
  };
}

/** Shared bytes count once. If the original is outside the group, each different view of it counts. */
function withoutTied(entries: readonly Entry[]): Entry[] {
  const names = new Set(entries.map(({ tensor }) => tensor.name));
  const views = new Set<string>();
  return entries.filter(({ tensor: { tiedTo, shape, slices } }) => {
    if (tiedTo === undefined) return true;
    const view = JSON.stringify([tiedTo, shape, slices.at(0)?.offset]);
    const counted = names.has(tiedTo) || views.has(view);
    views.add(view);
    return !counted;
  });
}

export function groupRowStats(entries: readonly Entry[]): RowStats {
  const members = withoutTied(entries).map(tensorRowStats);
  const pending = members.some((member) => member.pending);
  const stats = members.flatMap((member) => member.stats ?? []);
  return {
    dtype: members.every(({ dtype }) => dtype === members[0].dtype) ? members[0].dtype : '',
    values: sumOf(members, ({ values }) => values),
    bytes: sumOf(members, ({ bytes }) => bytes),
    slices: sumOf(members, ({ slices }) => slices),
    stats: pending || stats.length === 0 ? undefined : stats.reduce(mergeStats),
    pending,
    partial: members.some((member) => member.partial),
  };
}

function mergeStats(a: Stats, b: Stats): Stats {
  const moments = ({ count, nan, posInf, negInf, mean, std }: Stats): Moments =>
    mean === null || std === null ? NO_MOMENTS : { count: count - nan - posInf - negInf, mean, std };
  const merged = mergeMoments(moments(a), moments(b));
  // JavaScript compares a bigint with a number exactly.
  const exact = (value: number | string): number | bigint => (typeof value === 'string' ? BigInt(value) : value);
  return {
    count: a.count + b.count,
    nan: a.nan + b.nan,
    posInf: a.posInf + b.posInf,
    negInf: a.negInf + b.negInf,
    zeros: a.zeros + b.zeros,
    min: a.min === null || (b.min !== null && exact(b.min) < exact(a.min)) ? b.min : a.min,
    max: a.max === null || (b.max !== null && exact(b.max) > exact(a.max)) ? b.max : a.max,
    mean: merged.count > 0 ? merged.mean : null,
    std: merged.count > 0 ? merged.std : null,
  };
}
