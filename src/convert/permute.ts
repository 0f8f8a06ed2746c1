import type { Tensor } from '../core/model/tensor';
import { listed } from '../core/text/humanize';
import { KERNEL_AXES } from '../models/names/tensorflow';
import type { Notes } from './notes';
import type { Changes, Replace } from './request';

export interface PermutePreset {
  id: string;
  label: string;
  axes: string;
  pattern: string;
}

/** Dense and convolution kernels. Embeddings have the same layout in both frameworks. */
export const PERMUTE_PRESETS: readonly PermutePreset[] = [
  {
    id: 'tensorflow-to-pytorch',
    label: 'TensorFlow to PyTorch',
    axes: KERNEL_AXES.join('; '),
    pattern: '^(?!.*([Ee]mbed|depthwise)).*(kernel|weights)',
  },
  {
    id: 'pytorch-to-tensorflow',
    label: 'PyTorch to TensorFlow',
    axes: '1,0; 2,1,0; 2,3,1,0; 2,3,4,1,0',
    pattern: '^(?!.*([Ee]mbed|\\bw[tp]e\\b)).*weight$',
  },
];

const EVERY_NAME = { label: 'Permute these', options: { permuteNames: '' } };

/** The order of axes for each tensor whose name matches and whose rank has one. It notes those that it passes over. */
export async function axisOrders(
  tensors: Tensor[],
  { permute }: Changes,
  replace: Replace,
  notes: Notes,
): Promise<(number[] | undefined)[]> {
  if (!permute) return [];
  const { pattern, orders } = permute;
  const matches = await replace(
    tensors.map(({ name }) => name),
    pattern,
    '',
  );
  const passedOverBecause = PERMUTE_PRESETS.some((preset) => preset.pattern === pattern)
    ? 'These keep their axes, as they are not named like dense or convolution kernels.'
    : 'These keep their axes, as their names do not match the pattern.';
  const passedOver: string[] = [];
  const result = tensors.map((tensor, index) => {
    const order = orders.find(({ length }) => length === tensor.shape.length);
    if (!order) return undefined;
    if (matches[index] === null) {
      passedOver.push(tensor.name);
      return undefined;
    }
    notes.add('change', `Axes are put in the order ${order.join(', ')}.`, tensor.name);
    return order;
  });

  if (result.some(Boolean)) {
    for (const name of passedOver) notes.add('info', passedOverBecause, name);
  } else if (passedOver.length > 0) {
    const message =
      'Nothing is permuted: the pattern matches none of the tensors of these ranks. An empty pattern takes them all.';
    for (const name of passedOver) notes.add('warning', message, name, EVERY_NAME);
  } else {
    const ranks = listed(orders.map(({ length }) => `rank ${length}`));
    notes.add(
      'warning',
      orders.length === 0
        ? 'Nothing is permuted: there is a pattern, but no order of axes.'
        : `Nothing is permuted: the axes are for ${ranks}, which no tensor has.`,
    );
  }
  return result;
}
