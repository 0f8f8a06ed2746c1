import { quoted, type PythonLoader } from '../../python-loader';

/** For records that are each a safetensors file, and not for SageMaker's, whose values lie all through the file. */
export const python: PythonLoader = async ({ name, shape, dtype, slices }, { roots }) => {
  if (roots.length > 1) return undefined;
  if (slices.some(({ fault, offset }) => fault || offset === 0) || / \(record \d+\)$/.test(name)) return undefined;
  const starts = slices.map(({ start }) => `[${start.join(', ')}]`);
  return `import mxnet as mx
import safetensors.torch
import torch

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
records = mx.recordio.MXRecordIO(${quoted(roots[0].path)}, "r")
parts = (safetensors.torch.load(record).get(${quoted(name)}) for record in iter(records.read, None))
for start in [${starts.join(', ')}]:
    part = next(part for part in parts if part is not None)
    tensor[tuple(slice(at, at + size) for at, size in zip(start, part.shape))] = part`;
};
