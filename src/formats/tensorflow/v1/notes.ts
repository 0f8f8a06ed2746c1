// What a plan says about resharding, and about what TensorFlow's own readers make of the output.
import type { DType } from '../../../core/model/dtype';
import type { Note } from '../../../core/model/output';
import { counted, listed } from '../../../core/text/humanize';
import type { OutputTensor } from '../../writer';
import type { Reshard } from './slicing';

/** The only types for which `tf.train.load_checkpoint` has a case, in a V1 checkpoint. */
const LOADABLE: readonly DType[] = ['float32', 'float64', 'int8', 'uint8', 'int16', 'int32', 'int64', 'bool', 'string'];

export function readerNotes(stem: string, tensors: OutputTensor[]): Note[] {
  const notes: Note[] = [];
  const unloadable = tensors.filter(({ dtype }) => !LOADABLE.includes(dtype));
  if (unloadable.length > 0) {
    const types = listed([...new Set(unloadable.map(({ dtype }) => dtype))], Infinity);
    const message = `tf.train.load_checkpoint cannot read ${types} values from a V1 checkpoint. Read these with tf.raw_ops.Restore or a Saver.`;
    notes.push({ kind: 'warning', message, tensors: unloadable.map(({ name }) => name) });
  }
  if (stem.includes('[')) {
    const message = 'TensorFlow takes a path as a pattern, so it will not find a name with "[" in it.';
    notes.push({ kind: 'warning', message });
  }
  return notes;
}

/** `whole` are the tensors that resharding passed over. */
export function reshardNotes(tensors: OutputTensor[], whole: OutputTensor[], { slices, axis }: Reshard): Note[] {
  if (slices === 1)
    return axis > 0 ? [{ kind: 'warning', message: 'Nothing is resharded: there is an axis, but only 1 slice.' }] : [];
  if (whole.length === 0) return [];
  if (whole.length < tensors.length) {
    const message = `Not cut into ${counted(slices, 'slice')}, because axis ${axis} is absent or too short.`;
    return [{ kind: 'info', message, tensors: whole.map(({ name }) => name) }];
  }
  const withAxis = tensors.filter(({ shape }) => shape.length > axis);
  const longest = withAxis.reduce((max, { shape }) => Math.max(max, shape[axis]), 0);
  const why =
    withAxis.length === 0
      ? `no tensor has an axis ${axis}`
      : `the tensors that have an axis ${axis} are at most ${longest} long on it, too short for ${counted(slices, 'slice')}`;
  return [{ kind: 'warning', message: `Nothing is resharded: ${why}.`, tensors: withAxis.map(({ name }) => name) }];
}
