// A NumPy array in a pickle, as a tensor of the model.
import { memorySource, type ByteSource } from '../../core/io/byte-source';
import { checkedShape, volume, wholeBox } from '../../core/model/box';
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import { checkLimit } from '../../core/model/limits';
import { warning } from '../../core/model/problem';
import type { SliceData, Tensor } from '../../core/model/tensor';
import { opaqueTensor } from '../../core/tensor/plain-slice';
import { damagedSlice } from '../damage';
import { decoderFor } from '../numpy/decoder';
import { LongBytes } from './long-bytes';
import { heldBytes, type NumpyArray } from './numpy';

/** Where a pickle lies in its file. */
export interface PickleLocation {
  file: string;
  /** Of the source from which it was read. */
  offset: number;
  compressed?: boolean;
  /** A checksum has vouched for all of it. */
  checked?: boolean;
  /** Of a pickle that is too long to check on opening. */
  checksum?: DeferredChecksum;
}

/** Makes one pickle's arrays into tensors. An array that two paths reach is stored once, so the second is tied. */
export function arrayLister(location: PickleLocation): (name: string, array: NumpyArray) => Tensor {
  const names = new Map<NumpyArray['data'], string>();
  return (name, array) => {
    const { data, shape } = array;
    const tiedTo = names.get(data);
    if (tiedTo === undefined && typeof data === 'object' && !shape.includes(0)) names.set(data, name);
    return { ...arrayTensor(name, array, location), tiedTo };
  };
}

export function arrayTensor(name: string, array: NumpyArray, location: PickleLocation): Tensor {
  const { file, checked, checksum } = location;
  const { type, code, strides, data } = array;
  const subject = `Tensor "${name}" of ${file}`;
  const shape = checkedShape(array.shape, subject);
  const box = wholeBox(shape);
  if (!type) {
    const message = `${file} holds NumPy arrays of type ${code}, whose values are not decoded.`;
    const stored = data instanceof LongBytes ? data.range.length : (heldBytes(array)?.length ?? 0);
    return opaqueTensor(name, code, shape, stored, warning('unsupported', message, { file }));
  }
  checkLimit('itemBytes', type.width, `Each element of "${name}" in ${file}`);
  const length = volume(shape) * type.width;
  const source = contentsOf(array, length, file);
  if (!source) {
    const slice = damagedSlice(file, shape, 0, "a NumPy array's bytes do not fit its shape");
    return { name, dtype: type.dtype, shape, slices: [slice] };
  }
  const range = data instanceof LongBytes && !location.compressed ? data.range : undefined;
  const decode = decoderFor(type, 0);
  const values: SliceData = {
    offset: location.offset + (range?.offset ?? 0),
    length,
    interleaved: range?.length !== length,
    strides,
    checked,
    read: (start, end) => decode(source, start, end),
  };
  const slice = { ...box, file, offset: values.offset, bytes: length, checksum, open: async () => values };
  return { name, dtype: type.dtype, shape, slices: [slice] };
}

function contentsOf(array: NumpyArray, length: number, file: string): ByteSource | undefined {
  if (array.data instanceof LongBytes) return array.data.contents(length);
  const bytes = heldBytes(array);
  return bytes?.length === length ? memorySource(file, bytes) : undefined;
}
