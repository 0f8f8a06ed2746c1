// When a rule's condition holds and the tensor is healthy all the same. Each reason follows "which is normal for".
import { volume, type Shape } from '../../core/model/box';
import type { Role, Tensor } from '../../core/model/tensor';
import { areAverageAndSource, isBestSoFar, isNormScale, roleOf, type Named } from '../../models/roles';
import type { Stats } from '../statistics/summary';

export type TensorInfo = Named & Pick<Tensor, 'dtype' | 'shape'>;

const NOT_LEARNED: Partial<Record<Role, string>> = {
  optimizer: 'optimizer state',
  bookkeeping: 'a statistic or a computed table',
  mask: 'a mask',
};

export function isMatrix(shape: Shape): boolean {
  return shape.filter((length) => length > 1).length > 1;
}

/** One finite value, or two of which one is 0 or 1. Only then does the variance reach the Bhatia-Davis bound. */
export function hasMaskValues({ min, max, mean, std }: Stats): boolean {
  if (min === max) return true;
  const [low, high] = [Number(min), Number(max)];
  const bound = (high - Number(mean)) * (Number(mean) - low);
  return [low, high].some((level) => level === 0 || level === 1) && Number(std) ** 2 >= bound * (1 - 1e-6);
}

/** The role, as far as the values bear it out. GPT-2 and its heirs call their mask a bias. */
function confirmedRole(tensor: TensorInfo, stats: Stats): Role | undefined {
  const role = roleOf(tensor);
  if (role === 'mask') return hasMaskValues(stats) ? role : undefined;
  const varied = stats.min !== stats.max || stats.negInf > 0;
  return role === 'offset' && isMatrix(tensor.shape) && varied && hasMaskValues(stats) ? 'mask' : role;
}

/** The rules after NaN and Inf hold only for what is learned. */
export function notLearned(tensor: TensorInfo, stats: Stats): string | undefined {
  const role = confirmedRole(tensor, stats);
  return role && NOT_LEARNED[role];
}

export function normalInfinity(tensor: TensorInfo, stats: Stats): string | undefined {
  const role = confirmedRole(tensor, stats);
  const zerosOtherwise = role === undefined && stats.min === 0 && stats.max === 0;
  if (stats.posInf === 0 && (role === 'mask' || zerosOtherwise)) return 'a mask';
  // A quantization observer can have a bound for each channel.
  const unset =
    stats.count === 1 ? role !== 'weight' && role !== 'offset' : role === 'bookkeeping' && stats.min === null;
  const isBound = isBestSoFar(tensor) || (tensor.role === 'bookkeeping' && stats.count === 1);
  return unset && isBound ? 'a bound, or a best score before the first' : undefined;
}

export function normalZeros(tensor: TensorInfo, stats: Stats): string | undefined {
  return roleOf(tensor) === 'offset' ? 'a bias, or what else starts at zero' : notLearned(tensor, stats);
}

export function normalConstant(tensor: TensorInfo, stats: Stats): string | undefined {
  return stats.min === 1 && isNormScale(tensor) ? "a norm's scale" : notLearned(tensor, stats);
}

export function normalEmptiness(tensor: TensorInfo): string | undefined {
  const role = roleOf(tensor);
  return role === 'weight' || role === 'offset' ? undefined : 'a tensor that is not known to be a weight';
}

export function normalDuplicate(tensor: TensorInfo, original: TensorInfo, stats: Stats): string | undefined {
  if (areAverageAndSource(tensor, original)) return 'a weight that is frozen, and its moving average';
  const isBias = (each: TensorInfo): boolean => roleOf(each) === 'offset' && each.shape.includes(volume(each.shape));
  if (isBias(tensor) && isBias(original)) return 'the biases of layers whose outputs are summed';
  return notLearned(tensor, stats) ?? notLearned(original, stats);
}
