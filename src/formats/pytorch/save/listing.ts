// From what a pickle holds to the model, whichever container it came in.
import { arrayTensor, type PicklePlace } from '../../../codecs/pickle/array-tensor';
import type { NumpyArray } from '../../../codecs/pickle/numpy';
import { isJsonObject } from '../../../codecs/text/json';
import type { Contents } from '../contents';
import { whyNoValues, type View } from '../saved-tensor';
import { checkedShape } from '../../../core/model/box';
import type { Metadata } from '../../../core/model/metadata';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { baseName, withoutExtension } from '../../../core/io/paths';
import { opaqueTensor } from '../../../core/tensor/plain-slice';
import { tiesAmong } from './ties';

export function tensorsOf(
  { tensors }: Pick<Contents, 'tensors'>,
  place: PicklePlace,
  sliceOf: (view: View) => Slice,
): Tensor[] {
  const { file } = place;
  /** By their bytes: an array that two paths reach is stored once. */
  const arrays = new Map<NumpyArray['data'], string>();
  const ties = tiesAmong(tensors.flatMap(({ saved }, index) => (saved.kind === 'view' ? { index, view: saved } : [])));
  const nameAt = (index: number): string => tensors[index].name || withoutExtension(baseName(file));
  return tensors.map(({ saved, role }, index): Tensor => {
    const name = nameAt(index);
    if (saved.kind === 'array') {
      const { data } = saved.array;
      const tiedTo = arrays.get(data);
      if (tiedTo === undefined && typeof data === 'object' && !saved.array.shape.includes(0)) arrays.set(data, name);
      return { ...arrayTensor(name, saved.array, place), role, tiedTo };
    }
    const shape = checkedShape(saved.shape, `Tensor "${name}" of ${file}`);
    if (saved.kind !== 'view') {
      return { ...opaqueTensor(name, saved.storedType, shape, saved.bytes, whyNoValues(saved, file)), role };
    }
    const tie = ties.get(index);
    const { quantizer } = saved;
    const part = (view: View, what: string): Tensor => ({
      name: `${name} (${what})`,
      dtype: view.dtype,
      shape: view.shape,
      slices: [sliceOf(view)],
    });
    return {
      name,
      role,
      dtype: saved.dtype,
      shape,
      slices: [sliceOf(saved)],
      quantizer:
        quantizer && 'axis' in quantizer
          ? {
              axis: quantizer.axis,
              scales: part(quantizer.scales, 'scales'),
              zeroPoints: part(quantizer.zeroPoints, 'zero points'),
            }
          : quantizer,
      tiedTo: tie === undefined ? tie : nameAt(tie),
    };
  });
}

export function metadataOf({ plain }: Contents): Metadata {
  return plain === undefined ? {} : isJsonObject(plain) ? plain : { value: plain };
}
