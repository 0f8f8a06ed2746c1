// joblib pickles a wrapper in each array's place, and puts the array itself after the wrapper's BUILD instruction.
// https://github.com/joblib/joblib/blob/main/joblib/numpy_pickle.py
import { volume } from '../../core/model/box';
import { limit } from '../../core/model/limits';
import { isCount, PyObject, type PyValue } from './values';

/** scikit-learn once had a copy of its own. */
const WRAPPER = /^(sklearn\.externals\.)?joblib\.numpy_pickle\.NumpyArrayWrapper$/;
/** Places in a dtype's state, and a bit of its flags. */
const DTYPE = { itemSize: 5, flags: 7, hasObjects: 1 };

export function isJoblibWrapper(type: string): boolean {
  return type.endsWith('Wrapper') && WRAPPER.test(type);
}

/** What follows a wrapper with this state: raw bytes, or for objects a whole pickle. Undefined if it makes no sense. */
export function wrappedData(state: PyValue): { length: number; isPadded: boolean } | 'pickle' | undefined {
  if (!(state instanceof Map)) return undefined;
  const [shape, dtype] = [state.get('shape'), state.get('dtype')];
  if (!Array.isArray(shape) || shape.length > limit('rank') || !shape.every(isCount)) return undefined;
  if (!(dtype instanceof PyObject) || !Array.isArray(dtype.state)) return undefined;
  const [[code], size, flags] = [dtype.args, dtype.state[DTYPE.itemSize], dtype.state[DTYPE.flags]];
  if (typeof flags === 'number' && flags & DTYPE.hasObjects) return 'pickle';
  // The state of a plain number has -1, as its code gives the size.
  const width = isCount(size) ? size : typeof code === 'string' ? Number(code.slice(1)) : NaN;
  const length = volume(shape) * width;
  return isCount(length) ? { length, isPadded: isCount(state.get('numpy_array_alignment_bytes')) } : undefined;
}
