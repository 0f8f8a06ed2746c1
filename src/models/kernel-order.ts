// The order of a convolution kernel's axes: Outputs, Inputs, Height and Width.
import { isTensorFlowKernel } from './names/tensorflow';

export type KernelOrder = 'OIHW' | 'HWIO' | 'OHWI';

/** By the id of a format that belongs to one framework, or else by the `format` in a file's metadata. */
const WRITERS: [KernelOrder, string[]][] = [
  ['OIHW', ['pytorch', 'pytorch-dcp', 'deepspeed', 'lamp', 'onnx', 'mxnet-params', 'gguf', 'pt']],
  ['HWIO', ['tf-v1', 'tf-v2', 'tf-graph', 'flax', 'orbax', 'tf']],
  ['OHWI', ['tflite', 'mlx']],
];

/** Undefined if neither the format nor the name tells it, or if they disagree, as after a conversion. */
export function kernelOrderOf(name: string, format: string, declared: unknown): KernelOrder | undefined {
  const orderIn = (id: unknown): KernelOrder | undefined =>
    WRITERS.find(([, ids]) => ids.some((one) => one === id))?.[0];
  const stored = orderIn(format) ?? orderIn(declared);
  const named = isTensorFlowKernel(name) ? 'HWIO' : /[._]weight$/.test(name) ? 'OIHW' : undefined;
  // TensorFlow Lite and MLX keep the names of the models that they come from.
  return stored === 'OHWI' || !named || !stored || stored === named ? (stored ?? named) : undefined;
}
