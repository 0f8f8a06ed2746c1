// The rules are set out in docs/health.md. A sound model must not look sick, so each has its exemptions.
import { volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { counted, grouped } from '../../core/text/humanize';
import { isBookkeeping, isMask, isNormScale, isOptimizerState, multiplies, startsAtZero } from '../../models/roles';
import type { Interval } from '../statistics/distribution';
import type { Stats, Summary } from '../statistics/summary';

/** Gravest first. */
export const FINDING_KINDS = [
  'nan',
  'inf',
  'outlier',
  'float16-overflow',
  'all-zero',
  'constant',
  'duplicate',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** From here up, float16 rounds to infinity. */
const FLOAT16_OVERFLOW = 65520;
const MIN_DUPLICATE_VALUES = 16;

/** Picks out the cells that a finding is about. */
export type CellTest = 'nan' | 'inf' | { outside: Interval };

/** Something suspect about sound data. */
export interface Finding {
  kind: FindingKind;
  tensor: string;
  message: string;
  cells?: CellTest;
}

type Described = Pick<Tensor, 'name' | 'dtype' | 'shape'>;

const short = (value: number | string | null): string => String(Number(Number(value).toPrecision(6)));

/** `complete` says that the summary covers every value. Some rules cannot be judged on a part. */
export function findingsOf(tensor: Described, { stats, spread }: Summary, complete: boolean): Finding[] {
  const { name, dtype, shape } = tensor;
  if (kindOf(dtype) !== 'float' && kindOf(dtype) !== 'complex') return [];
  const findings: Finding[] = [];
  const add = (kind: FindingKind, message: string, cells?: CellTest): void =>
    void findings.push({ kind, tensor: name, message: `Tensor "${name}" ${message}`, cells });
  const among = (count: number, what: string): string =>
    count === stats.count && count > 1
      ? `is all ${what}`
      : `has ${grouped(count)} ${what} among ${counted(stats.count, 'value')}`;

  const infinite = stats.posInf + stats.negInf;
  if (stats.nan > 0) add('nan', `${among(stats.nan, 'NaN')}.`, 'nan');
  if (infinite > 0 && !infinityIsNormal(name, stats)) add('inf', `${among(infinite, 'Inf')}.`, 'inf');
  if (stats.count < 2 || stats.min === null) return findings;

  const [min, max] = [Number(stats.min), Number(stats.max)];
  const nonFinite = findings.length;
  const extreme = -min > max ? min : max;
  if (spread?.outliers) {
    const { count, reach, fence } = spread.outliers;
    add(
      'outlier',
      `has ${counted(count, 'value')} far outside the rest: it reaches ${short(extreme)}, and the rest lies within about ${Number(reach.toPrecision(2))} of the median.`,
      { outside: fence },
    );
  }
  if (Math.max(-min, max) >= FLOAT16_OVERFLOW) {
    const edge = FLOAT16_OVERFLOW * (1 - Number.EPSILON);
    add(
      'float16-overflow',
      `reaches ${short(extreme)}, past float16's greatest value, 65504. In half precision it would have Inf.`,
      { outside: [-edge, edge] },
    );
  }
  if (complete && min === max && stats.nan + infinite === 0) {
    const isMatrix = shape.filter((length) => length > 1).length > 1;
    if (min === 0 && (isMatrix || multiplies(name)) && !startsAtZero(name))
      add('all-zero', `is all zeros, in ${counted(stats.count, 'value')}.`);
    if (min !== 0 && isMatrix && !(min === 1 && isNormScale(name)))
      add('constant', `has the same value, ${short(min)}, in all ${grouped(stats.count)} places.`);
  }
  // The rules after NaN and Inf hold only for learned tensors. Names are slow to test, so that comes last.
  return findings.length > nonFinite && !isLearned(name) ? findings.slice(0, nonFinite) : findings;
}

function isLearned(name: string): boolean {
  return !isOptimizerState(name) && !isMask(name) && !isBookkeeping(name);
}

function infinityIsNormal(name: string, { posInf, min, max }: Stats): boolean {
  const looksLikeMask = isMask(name) || (min === 0 && max === 0);
  // A quantization observer that has seen nothing yet has min_val Inf and max_val -Inf.
  return (posInf === 0 && looksLikeMask) || /(min|max)_val$/.test(name);
}

/** Equal for tensors of one shape that may hold the same values. Sums differ in their last bits with the order of reading. */
export function likenessKey({ shape }: Described, { nan, posInf, negInf, zeros, min, max }: Stats): string {
  return [shape.join('x'), nan, posInf, negInf, zeros, Number(min), Number(max)].join();
}

export function haveAlikeMoments(a: Stats, b: Stats): boolean {
  const slack = 1e-9 * (Math.abs(a.mean ?? 0) + (a.std ?? 0));
  return Math.abs((a.mean ?? 0) - (b.mean ?? 0)) <= slack && Math.abs((a.std ?? 0) - (b.std ?? 0)) <= slack;
}

/** Whether it would be worth telling that another tensor has the same values. */
export function duplicateMatters(tensor: Tensor, { min, max }: Stats): boolean {
  const varied = min !== max && volume(tensor.shape) >= MIN_DUPLICATE_VALUES;
  return varied && kindOf(tensor.dtype) === 'float' && tensor.tiedTo === undefined && isLearned(tensor.name);
}

export function duplicateFinding(name: string, original: string): Finding {
  return {
    kind: 'duplicate',
    tensor: name,
    message: `Tensor "${name}" has the same values as "${original}", and stores them again.`,
  };
}

export function passes(test: CellTest): (value: number) => boolean {
  if (test === 'nan') return Number.isNaN;
  if (test === 'inf') return (value) => Math.abs(value) === Infinity;
  return (value) => Number.isFinite(value) && (value < test.outside[0] || value > test.outside[1]);
}
