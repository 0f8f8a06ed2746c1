// From what a pickle holds to the model, whichever container it came in.
import { arrayLister, type PickleLocation } from '../../../codecs/pickle/array-tensor';
import type { Contents } from '../contents';
import { whyNoValues, type View } from '../saved-tensor';
import { checkedShape } from '../../../core/model/box';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { baseName, withoutExtension } from '../../../core/io/paths';
import { opaqueTensor } from '../../../core/tensor/plain-slice';
import { denseSlice } from './sparse';
import { tiesAmong } from './ties';

export function tensorsOf(
  { tensors }: Pick<Contents, 'tensors'>,
  place: PickleLocation,
  sliceOf: (view: View) => Slice,
): Tensor[] {
  const { file } = place;
  const listArray = arrayLister(place);
  const ties = tiesAmong(tensors.flatMap(({ saved }, index) => (saved.kind === 'view' ? { index, view: saved } : [])));
  const nameAt = (index: number): string => tensors[index].name || withoutExtension(baseName(file));
  return tensors.map(({ saved, role }, index): Tensor => {
    const name = nameAt(index);
    if (saved.kind === 'array') return { ...listArray(name, saved.array), role };
    const shape = checkedShape(saved.shape, `Tensor "${name}" of ${file}`);
    const part = (view: View, what: string): Tensor => ({
      name: `${name} (${what})`,
      dtype: view.dtype,
      shape: view.shape,
      slices: [sliceOf(view)],
    });
    if (saved.kind === 'sparse') {
      const [values, indexes] = [part(saved.values, 'values'), saved.indexes.map((view) => part(view, 'indices'))];
      const slices = [denseSlice(saved.layout, shape, values, indexes)];
      return { name, role, dtype: values.dtype, shape, slices, storedAs: 'sparse' };
    }
    if (saved.kind !== 'view') {
      return { ...opaqueTensor(name, saved.storedType, shape, saved.bytes, whyNoValues(saved, file)), role };
    }
    const tie = ties.get(index);
    const { quantizer } = saved;
    return {
      name,
      role,
      dtype: saved.dtype,
      shape,
      slices: [sliceOf(saved)],
      quantizer:
        quantizer && 'axis' in quantizer
          ? {
              scheme: 'torch-per-channel',
              per: 'channel',
              axis: quantizer.axis,
              scales: part(quantizer.scales, 'scales'),
              zeroPoints: part(quantizer.zeroPoints, 'zero points'),
            }
          : quantizer && { scheme: 'torch-per-tensor', per: 'tensor', ...quantizer },
      tiedTo: tie === undefined ? tie : nameAt(tie),
    };
  });
}
