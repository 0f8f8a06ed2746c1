// Gives each tensor of the file the recipe that yields its bytes.
import { greatestMagnitude } from '../../core/model/magnitude';
import { volume, type Shape } from '../../core/model/box';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import { storedBytes, typeName, type Tensor } from '../../core/model/tensor';
import { isKernelFloat } from '../../kernels/kernels';
import { MAX_QUANTIZED } from '../../kernels/quantizers';
import type { FloatType } from '../../models/recipes/cast';
import { recipesIn, type Recipe } from '../../models/recipes/recipe';
import { noteCast } from '../cast-notes';
import type { Notes } from '../notes';
import type { QuantizedTensor } from './errors';
import type { GgufWeight, SourceWeight } from './tensors';
import { blockOf, type TensorType } from './types';

type Build = (recipe: Recipe) => Tensor;

export interface Encoded {
  name: string;
  shape: Shape;
  dtype: DType;
  blockType?: string;
  bytes: number;
  recipe: Recipe;
  /** The source's own blocks, where they are copied. */
  copy?: Tensor['blocks'];
  quantized?: QuantizedTensor;
}

export function shapeOf({ parts, isStack }: GgufWeight, build: Build): Shape {
  return [...(isStack ? [parts.length] : []), ...build(parts[0].recipe).shape];
}

/** The type that keeps a matrix's values, of those that llama.cpp computes with. */
export function ownType({ parts }: GgufWeight, build: Build): TensorType {
  const [first, ...others] = new Set(parts.map(({ recipe, writeAs }) => writeAs ?? build(recipe).dtype));
  return others.length === 0 && isKernelFloat(first) ? first : 'float32';
}

/** Without a type, it stays as it is stored. */
export function encode(weight: GgufWeight, type: TensorType | undefined, build: Build, notes: Notes): Encoded {
  const { name, parts, isStack } = weight;
  const shape = shapeOf(weight, build);
  const first = build(parts[0].recipe);
  const isAsStored = !isStack && parts[0].recipe.kind === 'stored' && (type ?? typeName(first)) === typeName(first);
  if (isAsStored && first.blocks) {
    const { dtype, storedType: blockType, blocks: copy } = first;
    return { name, shape, dtype, blockType, bytes: storedBytes(first), recipe: parts[0].recipe, copy };
  }

  const block = type && blockOf(type);
  const values = parts.map((part) =>
    type ? asFloats(part, block ? undefined : (type as FloatType), build, notes) : part.recipe,
  );
  const inputs = block ? values.map((input): Recipe => ({ kind: 'quantize', block, inputs: [input] })) : values;
  const recipe: Recipe = isStack ? { kind: 'stack', axis: 0, inputs } : inputs[0];
  const tensor = build(values[0]);
  if (!block) return { name, shape, dtype: tensor.dtype, bytes: volume(shape) * bytesOf(tensor.dtype), recipe };

  for (const part of parts) checkQuantizable(part, block.name, build, notes);
  const bytes = (volume(shape) / block.values) * block.bytes;
  const leaves = recipesIn(values[0]).filter(({ kind }) => kind === 'stored');
  const quantized = { name, block, bytes, values: tensor, stored: leaves.length === 1 ? build(leaves[0]) : undefined };
  return { name, shape, dtype: 'float32', blockType: block.name, bytes, recipe, quantized };
}

/** In `to`, or else in any type that the quantizers take. */
function asFloats(
  { recipe, source, summary }: SourceWeight,
  to: FloatType | undefined,
  build: Build,
  notes: Notes,
): Recipe {
  const { dtype } = build(recipe);
  if (kindOf(dtype) !== 'float' || (bytesOf(dtype) < 2 && !source.storedType))
    fail('unsupported', `"${source.name}" is ${dtype}. Its scales are not known, so it has no values for llama.cpp.`);
  if (to && source.storedType) notes.add('change', `${source.storedType} is dequantized.`, source.name);
  to ??= isKernelFloat(dtype) ? dtype : 'float32';
  if (to === dtype) return recipe;
  noteCast({ ...source, dtype }, to, summary, notes);
  return { kind: 'cast', to, inputs: [recipe] };
}

function checkQuantizable({ source, summary, recipe }: SourceWeight, type: string, build: Build, notes: Notes): void {
  const { nan = 0, posInf = 0, negInf = 0 } = summary?.stats ?? {};
  const greatest = summary && greatestMagnitude(summary.stats);
  if (nan + posInf + negInf > 0 || (greatest ?? 0) > MAX_QUANTIZED)
    fail('unsupported', `"${source.name}" cannot become ${type}: it has NaN, Inf or values past ${MAX_QUANTIZED}.`);
  if (recipesIn(recipe).some((part) => part.kind === 'dequantize' || (part.kind === 'stored' && build(part).blocks)))
    notes.add(
      'warning',
      'The source is quantized already, so the errors add up. Those given here are against its values. Start from the unquantized model if you can.',
      source.name,
    );
}
