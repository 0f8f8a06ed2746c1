// TensorFlow's and PyTorch's ways of naming and laying out the same weights.

const LAST_PARTS: Record<string, string> = {
  kernel: 'weight',
  weights: 'weight',
  gamma: 'weight',
  embeddings: 'weight',
  biases: 'bias',
  beta: 'bias',
  moving_mean: 'running_mean',
  moving_variance: 'running_var',
};

/** By rank: how the axes of TensorFlow's dense and convolution kernels are ordered to give PyTorch's. */
export const KERNEL_AXES = [
  [1, 0],
  [2, 1, 0],
  [3, 2, 0, 1],
  [4, 3, 0, 1, 2],
];

function partsOf(name: string): string[] {
  return name.replace(/\/\.ATTRIBUTES\/VARIABLE_VALUE$|:0$/, '').split(/[./]/);
}

/** Equal for `layer_3/dense/kernel:0` and `layer.3.dense.weight`. */
export function neutralSpelling(name: string): string {
  const parts = partsOf(name)
    .flatMap((part) => part.split(/_(?=\d+$)/))
    .filter((part) => !/^_*$/.test(part));
  const last = parts.pop() ?? '';
  // BERT's embeddings have no last part of their own.
  const ending = last.endsWith('_embeddings')
    ? [last, 'weight']
    : [Object.hasOwn(LAST_PARTS, last) ? LAST_PARTS[last] : last];
  return [...parts, ...ending].join('.');
}

/** Embeddings have one layout in both. */
export function isTensorFlowKernel(name: string): boolean {
  const parts = partsOf(name);
  return ['kernel', 'weights'].includes(parts.at(-1) ?? '') && !/embed/i.test(parts.at(-2) ?? '');
}
