// A flat state dict in the zip that torch.save writes, with only the globals that `weights_only=True` allows.
import * as pickle from '../../../codecs/pickle/write';
import { zipFile } from '../../../containers/zip/write';
import { encodeText } from '../../../core/io/bytes';
import { rowMajorStrides, volume } from '../../../core/model/box';
import type { DType } from '../../../core/model/dtype';
import { memoryFile, type OutputFile, type OutputPlan } from '../../../core/model/output';
import { numericBytes } from '../../../core/tensor/elements';
import { metadataLoss } from '../../metadata-loss';
import type { OutputTensor, WriteRequest } from '../../writer';
import { STORAGE_ALIGNMENT } from '../archive';
import { decodedType, STORAGE_CLASSES } from '../dtypes';

/** By dtype. The later of two wins, so uint8 has `Byte`. */
const STORAGE_NAMES = new Map([...STORAGE_CLASSES].map(([word, [type]]) => [type, `${word}Storage`]));

/** PyTorch's own `qint` types need a scale, which the plain integers of that name lack. */
export function holds(dtype: DType): boolean {
  return decodedType(dtype) !== undefined && !dtype.startsWith('q');
}

export function plan({ stem, tensors, metadata }: WriteRequest): OutputPlan {
  const stateDict = pickle.dict(tensors.map((tensor, key) => [pickle.text(tensor.name), rebuildCall(tensor, key)]));
  const members = [
    memoryFile('archive/data.pkl', pickle.dump(stateDict)),
    memoryFile('archive/byteorder', encodeText('little')),
    ...tensors.map(storageMember),
    memoryFile('archive/version', encodeText('3\n')),
  ];
  return { files: [zipFile(`${stem}.pt`, members, STORAGE_ALIGNMENT)], notes: metadataLoss(metadata, 'a state dict') };
}

function storageMember(tensor: OutputTensor, key: number): OutputFile {
  return {
    name: `archive/data/${key}`,
    size: tensor.bytes,
    async *bytes() {
      for await (const run of tensor.read()) yield numericBytes(run);
    },
  };
}

/** The newer types have no storage class: they lie in bytes, and the call names the type. */
function rebuildCall({ dtype, shape, bytes }: OutputTensor, key: number): Uint8Array {
  const typed = STORAGE_NAMES.get(dtype);
  const storage = pickle.tuple([
    pickle.text('storage'),
    typed ? pickle.global('torch', typed) : pickle.global('torch.storage', 'UntypedStorage'),
    pickle.text(String(key)),
    pickle.text('cpu'),
    pickle.integer(typed ? volume(shape) : bytes),
  ]);
  return pickle.call(pickle.global('torch._utils', typed ? '_rebuild_tensor_v2' : '_rebuild_tensor_v3'), [
    pickle.persistent(storage),
    pickle.integer(0),
    pickle.tuple(shape.map(pickle.integer)),
    pickle.tuple(rowMajorStrides(shape.map((length) => Math.max(length, 1))).map(pickle.integer)),
    pickle.FALSE,
    pickle.call(pickle.global('collections', 'OrderedDict'), []),
    ...(typed ? [] : [pickle.global('torch', dtype)]),
  ]);
}
