// TensorFlow's and PyTorch's ways of naming and laying out the same weights.

const LAST_PARTS: Record<string, string> = {
  kernel: 'weight',
  weights: 'weight',
  depthwise_kernel: 'weight',
  depthwise_weights: 'weight',
  pointwise_kernel: 'pointwise.weight',
  pointwise_weights: 'pointwise.weight',
  gamma: 'weight',
  embeddings: 'weight',
  embedding: 'weight',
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

/** A name without what TensorFlow appends to every variable's. */
export function variablePath(name: string): string {
  return name.replace(/\/\.ATTRIBUTES\/VARIABLE_VALUE$|:0$/, '');
}

function partsOf(name: string): string[] {
  // Keras 3 keeps these two in private attributes.
  return variablePath(name)
    .replace(/\/_(kernel|embeddings)$/, '/$1')
    .split(/[./]/);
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
  const [scope = '', last = ''] = ['', ...partsOf(name)].slice(-2);
  return /^((depth|point)wise_)?(kernel|weights)$/.test(last) && !/embed/i.test(scope);
}

/** Whether it ends as only TensorFlow's names do. */
export function isTensorFlowName(name: string): boolean {
  return isTensorFlowKernel(name) || (name.includes('/') && Object.hasOwn(LAST_PARTS, partsOf(name).at(-1) ?? ''));
}

/** Its axes are the window's, then the channels, then the outputs of each channel. */
export function isDepthwise(name: string): boolean {
  const [scope = '', last = ''] = ['', ...partsOf(name)].slice(-2);
  return (
    last.startsWith('depthwise_') || (last === 'kernel' && /depthwise(_?conv|(_\d+)?$)|dw_?conv|conv_dw/i.test(scope))
  );
}

/** The order of axes that gives PyTorch's layout. A depthwise kernel's first two are then joined. */
export function kernelAxes(name: string, rank: number, depthwise = isDepthwise(name)): number[] | undefined {
  const axes = KERNEL_AXES.find(({ length }) => length === rank);
  return axes && rank > 2 && depthwise ? [axes[1], axes[0], ...axes.slice(2)] : axes;
}

/** PyTorch's names for a model's. A separable convolution becomes two modules, of which the second has the bias. */
export function pytorchNames(names: string[]): string[] {
  const spelled = names.map(neutralSpelling);
  const all = new Set(spelled);
  return spelled.map((name) => {
    const [, scope, last] = /^(.*)\.(weight|bias)$/.exec(name) ?? [];
    if (!all.has(`${scope}.pointwise.weight`) || all.has(`${scope}.pointwise.bias`)) return name;
    return `${scope}.${last === 'bias' ? 'pointwise' : 'depthwise'}.${last}`;
  });
}
