import type { Shape } from '../../core/model/box';
import { kindOf, type DType } from '../../core/model/dtype';
import type { Role } from '../../core/model/tensor';
import { isLearnedRole } from '../../models/roles';
import type { OddChannels } from '../statistics/odd-channels';
import type { Spread, Stats } from '../statistics/summary';

/** All that is kept of one tensor at one step. */
export interface TensorAtStep {
  /** As it is shown. */
  label: string;
  shape: Shape;
  dtype: DType;
  role?: Role;
  /** Absent unless every value could be read, and for strings. */
  stats?: Stats;
  spread?: Pick<Spread, 'range' | 'sketch' | 'quantiles'>;
  unreadable: boolean;
  /** Those that are wrong in such a tensor. A mask may hold -Inf. */
  nonFinite: ('nan' | 'inf')[];
  /** The rows or columns that Health names. There are no indices where it names only values. */
  outliers?: OddChannels['outliers'];
  /** The rows or columns that its NaN fills, if it is nowhere else. */
  nanChannels?: OddChannels['nanChannels'];
  /** Against the step before. Absent where there is nothing to hold it against. */
  change?: { relativeL2: number | null; identical: boolean };
}

export function rootMeanSquare({ stats }: TensorAtStep): number | undefined {
  return stats && stats.mean !== null && stats.std !== null ? Math.hypot(stats.mean, stats.std) : undefined;
}

export function isFloat({ dtype }: TensorAtStep): boolean {
  return kindOf(dtype) === 'float';
}

/** Running statistics and an optimizer's moments rise and fall by orders of magnitude in a healthy run. */
export function isLearned(tensor: TensorAtStep): boolean {
  return isFloat(tensor) && isLearnedRole(tensor.role);
}

/** Such as lamp's `minValidationLossModel`, which changes only when the model improves. */
export function isBestCopy({ label }: TensorAtStep): boolean {
  return /(^|[./])(minValidationLossModel|best(_?(model|state|weights|params)\w*)?)[./]/i.test(label);
}
