// A descriptor and a blob, as lamp's own writer lays them out. Each entry also has a `name`, which lamp skips.
import { encodeText, roundUp } from '../../core/io/bytes';
import { bytesOf, type DType } from '../../core/model/dtype';
import { numericBytes } from '../../core/tensor/elements';
import { memoryFile, type OutputPlan } from '../../core/model/output';
import { metadataLoss } from '../metadata-loss';
import type { OutputTensor, WriteRequest } from '../writer';
import { LAMP_DTYPES } from './dtypes';

const ALIGNMENT = 8;
const DATA_TYPES = new Map([...LAMP_DTYPES].map(([code, dtype]) => [dtype, code]));

export function holds(dtype: DType): boolean {
  return DATA_TYPES.has(dtype);
}

export function plan({ stem, tensors, metadata }: WriteRequest): OutputPlan {
  const name = `${stem}.json`;
  const location = `${name}.data`;
  let end = 0;
  const entries = tensors.map(({ name, dtype, shape, bytes }) => {
    // lamp maps the blob, and ATen wants each element aligned to its own size.
    const byteOffset = roundUp(end, Math.max(ALIGNMENT, bytesOf(dtype)));
    end = byteOffset + roundUp(bytes, ALIGNMENT);
    const dims = shape.length > 0 ? shape : undefined;
    return { name, dims, dataType: DATA_TYPES.get(dtype), byteOffset, byteLength: bytes };
  });
  // lamp wants every offset to be below the list's length, even that of an empty tensor at the end.
  const padding = tensors.at(-1)?.bytes === 0 ? ALIGNMENT : 0;
  const descriptor = encodeText(
    JSON.stringify({ tensors: entries, location, byteOffset: 0, byteLength: end + padding }),
  );
  return {
    // The descriptor comes last, so that a save that stops early leaves none.
    files: [
      { name: location, size: end + padding, bytes: () => blobBytes(tensors, entries, end + padding) },
      memoryFile(name, descriptor),
    ],
    notes: [
      ...metadataLoss(metadata, 'a lamp tensor list'),
      { kind: 'info', message: 'lamp ignores names: a model takes these tensors by their order.' },
    ],
  };
}

async function* blobBytes(
  tensors: OutputTensor[],
  places: { byteOffset: number }[],
  size: number,
): AsyncGenerator<Uint8Array> {
  for (const [index, tensor] of tensors.entries()) {
    for await (const elements of tensor.read()) yield numericBytes(elements);
    yield new Uint8Array((places.at(index + 1)?.byteOffset ?? size) - places[index].byteOffset - tensor.bytes);
  }
}
