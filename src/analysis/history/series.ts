import type { Shape } from '../../core/model/box';
import type { Role } from '../../core/model/tensor';
import type { Spread, Stats } from '../statistics/summary';

/** All that is kept of one tensor at one step. */
export interface TensorAtStep {
  /** As it is shown. */
  label: string;
  shape: Shape;
  role?: Role;
  isFloat: boolean;
  /** Absent unless every value could be read, and for strings. */
  stats?: Stats;
  spread?: Pick<Spread, 'range' | 'sketch' | 'quantiles'>;
  unreadable: boolean;
  /** Those that are wrong in such a tensor. A mask may hold -Inf. */
  nonFinite: ('nan' | 'inf')[];
  /** Against the step before. Absent where there is nothing to hold it against. */
  change?: { relativeL2: number | null; identical: boolean };
}

export function rootMeanSquare({ stats }: TensorAtStep): number | undefined {
  return stats && stats.mean !== null && stats.std !== null ? Math.hypot(stats.mean, stats.std) : undefined;
}

/** Running statistics and an optimizer's moments rise and fall by orders of magnitude in a healthy run. */
export function isLearned({ isFloat, role }: TensorAtStep): boolean {
  return isFloat && (role === undefined || role === 'weight' || role === 'offset');
}
