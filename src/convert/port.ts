// Puts TensorFlow's kernels into PyTorch's layout. `rename.ts` gives them PyTorch's names.
import { volume, type Shape } from '../core/model/box';
import type { Tensor } from '../core/model/tensor';
import { grouped } from '../core/text/humanize';
import { isDepthwise, isTensorFlowKernel, isTensorFlowName, kernelAxes } from '../models/names/tensorflow';
import { chained, type Operation, type Recipe } from '../models/recipes/recipe';
import { isOptimizerState } from '../models/roles';
import { flattenedInputs, isTransposed, type Kernel } from './flatten';
import type { Notes } from './notes';
import type { Step, Weight } from './weight';

const RECURRENT = /(^|[/_.])(lstm|gru|rnn)|recurrent_kernel/i;
const EINSUM = /einsum|(^|\/)_?(query|key|value|attention_output|output_dense)(_dense)?\//i;
const NORM_PART = /\/(gamma|beta|moving_mean|moving_variance)\b/;

/** `stored` are the source's tensors, which know what their layers call them. */
export function portStep(stored: Tensor[], build: (recipe: Recipe) => Tensor): Step {
  const byName = new Map(stored.map((tensor) => [tensor.name, tensor]));
  return (weights, notes) => {
    const tensors = new Map(
      weights.map((weight) => [weight, byName.get(weight.name) ?? { ...build(weight.recipe), name: weight.name }]),
    );
    const shapes = new Map([...tensors.values()].map((tensor) => [variableOf(tensor), tensor.shape]));
    const kernels = new Map<Weight, Kernel>();
    for (const [weight, tensor] of tensors) {
      const kernel = kernelOf(tensor, shapes, notes);
      if (kernel) kernels.set(weight, kernel);
    }
    if (kernels.size === 0) notes.add('warning', 'Nothing is ported: no tensor is named like a TensorFlow kernel.');
    const hasRecurrent = [...shapes.keys()].some((name) => RECURRENT.test(name));
    const { channels, doubtful } = flattenedInputs([...kernels.values()], hasRecurrent);
    for (const [{ name }] of [...kernels].filter(([, kernel]) => doubtful.includes(kernel)))
      notes.add(
        'warning',
        "The shapes do not tell whether this dense layer follows a flatten. Its inputs keep TensorFlow's order, so in PyTorch move the channels last before you flatten.",
        name,
      );
    const outputs = new Set([...kernels.values()].map(({ shape }) => shape.at(-1)));
    const flattened = new Map([...channels].map(([{ shape }, count]) => [shape[0], count]));

    return [...tensors].map(([weight, tensor]) => {
      const [{ shape }, kernel] = [tensor, kernels.get(weight)];
      // A norm between the flatten and the dense layer has a value for each of its inputs.
      const isNorm = shape.length === 1 && NORM_PART.test(variableOf(tensor)) && !outputs.has(shape[0]);
      const count = kernel ? channels.get(kernel) : isNorm ? flattened.get(shape[0]) : undefined;
      const operations = count ? channelsFirst(shape, count) : kernel ? transposed(kernel) : [];
      if (count)
        notes.add(
          'change',
          `Its inputs are reordered for PyTorch's flatten: ${grouped(count)} channels at ${grouped(shape[0] / count)} positions.`,
          weight.name,
        );
      else if (kernel) notes.add('change', "Kernels get PyTorch's order of axes.", weight.name);
      return { ...weight, recipe: chained(weight.recipe, operations) };
    });
  };
}

/** The stored name, unless only another tells what it is. */
function variableOf({ name, displayName = name, variableName }: Tensor): string {
  return variableName && (isTensorFlowName(variableName) || variableName.endsWith('/bias'))
    ? variableName
    : displayName;
}

function kernelOf(tensor: Tensor, shapes: Map<string, Shape>, notes: Notes): Kernel | undefined {
  const [{ name: stored, shape }, name] = [tensor, variableOf(tensor)];
  if (shape.length < 2) return undefined;
  if (isOptimizerState(tensor)) notes.add('info', 'Optimizer state is not ported.', stored);
  else if (RECURRENT.test(name) || RECURRENT.test(stored))
    notes.add(
      'warning',
      'Not ported, because the frameworks store the gates of a recurrent layer differently.',
      stored,
    );
  else if (shape.length === 3 && EINSUM.test(name))
    notes.add('warning', "Not ported, because PyTorch's layers have no axis for the heads of attention.", stored);
  else if (isTensorFlowKernel(name) && kernelAxes(name, shape.length)) {
    // Keras 3 calls a depthwise kernel just `kernel`. Its bias has a value for each output of each channel.
    const bias = shapes.get(name.replace(/_?kernel(?=(:0)?$)/, 'bias'));
    const hasDepthwiseBias =
      bias?.length === 1 && bias[0] === volume(shape.slice(-2)) && bias[0] !== shape.at(-1) && !isTransposed(name);
    return { name, shape, depthwise: shape.length > 2 && (isDepthwise(name) || hasDepthwiseBias) };
  } else if (!/embed/i.test(name))
    notes.add('warning', 'These keep their axes, as their names do not say what kind of layer they are.', stored);
  return undefined;
}

function transposed({ name, shape, depthwise }: Kernel): Operation[] {
  const permute: Operation = { kind: 'permute', order: kernelAxes(name, shape.length, depthwise) ?? [] };
  if (!depthwise || shape.at(-1) === 1) return [permute];
  return [permute, { kind: 'reshape', shape: [volume(shape.slice(-2)), 1, ...shape.slice(0, -2)] }];
}

/** For a dense kernel, which is transposed as well, or a vector. */
function channelsFirst([inputs, ...outputs]: readonly number[], channels: number): Operation[] {
  return [
    { kind: 'reshape', shape: [inputs / channels, channels, ...outputs] },
    { kind: 'permute', order: outputs.length > 0 ? [2, 1, 0] : [1, 0] },
    { kind: 'reshape', shape: [...outputs, inputs] },
  ];
}
