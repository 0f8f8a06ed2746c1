// Finds, from the kernels' shapes alone, the dense layers that take a convolution's flattened output. TensorFlow flattens
// position by position and PyTorch channel by channel, so a port must reorder their inputs.
import type { Shape } from '../core/model/box';

/** In TensorFlow's layout, which ends with the inputs and the outputs. */
export interface Kernel {
  name: string;
  shape: Shape;
  depthwise: boolean;
}

export interface Flattened {
  /** The number of channels in the input of each dense layer where only one fits. */
  channels: Map<Kernel, number>;
  /** Dense layers that may follow a flatten, where the shapes do not settle it. */
  doubtful: Kernel[];
}

const inputsOf = ({ shape }: Kernel): number => shape[shape.length - 2];
const outputsOf = (kernel: Kernel): number =>
  kernel.shape[kernel.shape.length - 1] * (kernel.depthwise ? inputsOf(kernel) : 1);

/** The outputs that no other convolution takes. In a plain stack, that is only the last one's. */
function lastChannels(convolutions: Kernel[]): number[] {
  const outputs = convolutions.map(outputsOf);
  const taken = convolutions.flatMap((kernel, own) =>
    outputs.some((count, other) => other !== own && count === inputsOf(kernel)) ? inputsOf(kernel) : [],
  );
  const left = [...outputs];
  for (const count of taken) if (left.includes(count)) left.splice(left.indexOf(count), 1);
  // The input image may have as many channels as some layer puts out.
  return [...new Set(left.length > 0 ? left : outputs)];
}

export function isTransposed(name: string): boolean {
  return /transpose|deconv/i.test(name);
}

/** With `hasRecurrent`, a dense layer may take that layer's output, and not a convolution's. */
export function flattenedInputs(kernels: Kernel[], hasRecurrent = false): Flattened {
  const [dense, convolutions] = [
    kernels.filter(({ shape }) => shape.length === 2),
    kernels.filter(({ shape }) => shape.length > 2),
  ];
  const found: Flattened = { channels: new Map(), doubtful: [] };
  if (convolutions.length === 0) return found;
  const last = lastChannels(convolutions);
  const fitting = (kernel: Kernel): number[] => last.filter((count) => inputsOf(kernel) % count === 0);
  // One position or one channel is the same in either order.
  const isSameOrder = (kernel: Kernel, count: number): boolean => count === 1 || count === inputsOf(kernel);
  const first = dense.filter((kernel) => !dense.some((one) => one !== kernel && outputsOf(one) === inputsOf(kernel)));
  // A transposed convolution has its inputs and outputs the other way round, and follows the dense layers.
  const hasDecoder = convolutions.some(({ name }) => isTransposed(name));
  for (const kernel of dense) {
    const counts = fitting(kernel);
    const isFirst = first.includes(kernel);
    if (!hasDecoder && counts.length > 0 && counts.every((count) => isSameOrder(kernel, count))) continue;
    if (isFirst && counts.length === 1 && !hasDecoder && !hasRecurrent) found.channels.set(kernel, counts[0]);
    else if (isFirst || first.length === 0 || first.some((one) => inputsOf(one) === inputsOf(kernel)))
      found.doubtful.push(kernel);
  }
  return found;
}
