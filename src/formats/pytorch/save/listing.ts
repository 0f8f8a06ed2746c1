// From what a pickle holds to the model, whichever container it came in.
import { isJsonObject } from '../../../codecs/text/json';
import type { Contents } from '../contents';
import { whyNoValues, type View } from '../saved-tensor';
import { checkedShape } from '../../../core/model/box';
import type { Metadata } from '../../../core/model/metadata';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { baseName, withoutExtension } from '../../../core/io/paths';
import { opaqueTensor } from '../../../core/tensor/plain-slice';
import { tiesAmong } from './ties';

export function tensorsOf({ tensors }: Contents, file: string, sliceOf: (view: View) => Slice): Tensor[] {
  const ties = tiesAmong(tensors.flatMap(({ saved }, index) => (saved.kind === 'view' ? { index, view: saved } : [])));
  const nameAt = (index: number): string => tensors[index].name || withoutExtension(baseName(file));
  return tensors.map(({ saved }, index): Tensor => {
    const name = nameAt(index);
    const shape = checkedShape(saved.shape, `Tensor "${name}" of ${file}`);
    if (saved.kind !== 'view') {
      return opaqueTensor(name, saved.storedType, shape, saved.bytes, whyNoValues(saved, file));
    }
    const tie = ties.get(index);
    return { name, dtype: saved.dtype, shape, slices: [sliceOf(saved)], tiedTo: tie === undefined ? tie : nameAt(tie) };
  });
}

export function metadataOf({ plain }: Contents): Metadata {
  return plain === undefined ? {} : isJsonObject(plain) ? plain : { value: plain };
}
