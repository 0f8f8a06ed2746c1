// A recipe says how a tensor's values are obtained. It is plain data, so any thread can build the tensor from it.
import type { Box, Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { averaged } from './average';
import { withType, type FloatType } from './cast';
import { dividedBy, shiftedBy, withColumns } from './columns';
import { permuted, reshaped, withRowsReordered } from '../../core/tensor/reorder';
import { quantized, type Block } from './quantize';
import { atIndex, cropped, joined, rowsOfBlocks, stacked } from '../../core/tensor/strided-view';
import { withAdapter, type AdapterScaling } from '../lora/merged-tensor';
import { dequantized, type Dequantization } from '../quantization/dequantized';

/** A box of a tensor that lies in a file as a plain row-major array. */
export interface ArrayPlace extends Box {
  file: string;
  offset: number;
}

export interface StoredRecipe {
  kind: 'stored';
  /** The checkpoint's position among those that the work reads. */
  source: number;
  /** The tensor's position in that checkpoint. */
  id: number;
  /** Present if it is all plain arrays. A worker can then read it without the checkpoint's index. */
  plain?: Omit<Tensor, 'slices' | 'openSpill' | 'blocks' | 'quantizer'> & { places: ArrayPlace[] };
}

/** To add a kind, add a member here and a case to `applyOperation`. */
export type Operation =
  | { kind: 'slice'; box: Box }
  /** One position of the first axis, without that axis. */
  | { kind: 'index'; index: number }
  /** From each `block` rows, the `length` that begin at `start`. */
  | { kind: 'gather-rows'; block: number; start: number; length: number }
  /** As `numpy.concatenate`. */
  | { kind: 'join'; axis: number }
  /** As `numpy.stack`. */
  | { kind: 'stack'; axis: number }
  /** As `numpy.transpose`. */
  | { kind: 'permute'; order: Shape }
  /** As `numpy.reshape`. */
  | { kind: 'reshape'; shape: Shape }
  /** In each block of `order.length` rows, row `r` becomes the input's row `order[r]`. */
  | { kind: 'reorder-rows'; order: Shape }
  | { kind: 'cast'; to: DType }
  /** The last axis is cut, or filled up with zeros. */
  | { kind: 'resize'; columns: number }
  /** The inputs are a tensor, and a divisor for each position of its last axis. */
  | { kind: 'divide' }
  /** Adds a number to every value, in float32. */
  | { kind: 'shift'; by: number }
  /** Gives ggml's blocks, as rows of bytes. */
  | { kind: 'quantize'; block: Block }
  /** The mean of the inputs, rounded once to this type. */
  | { kind: 'average'; to: FloatType }
  /** The inputs are the weight's stored parts. */
  | ({ kind: 'dequantize' } & Dequantization)
  /** The inputs are the weight, LoRA's A and B, and for DoRA the magnitude. */
  | ({ kind: 'add-adapter' } & AdapterScaling);

export type Recipe = StoredRecipe | (Operation & { inputs: Recipe[] });

/** Reads nothing. Throws if the inputs do not suit the operation. */
export function applyOperation(operation: Operation, inputs: Tensor[]): Tensor {
  const [input] = inputs;
  switch (operation.kind) {
    case 'slice':
      return cropped(input, operation.box);
    case 'index':
      return atIndex(input, operation.index);
    case 'gather-rows':
      return rowsOfBlocks(input, operation);
    case 'join':
      return joined(inputs, operation.axis);
    case 'stack':
      return stacked(inputs, operation.axis);
    case 'permute':
      return permuted(input, operation.order);
    case 'reshape':
      return reshaped(input, operation.shape);
    case 'reorder-rows':
      return withRowsReordered(input, operation.order);
    case 'cast':
      return withType(input, operation.to);
    case 'resize':
      return withColumns(input, operation.columns);
    case 'divide':
      return dividedBy(input, inputs[1]);
    case 'shift':
      return shiftedBy(input, operation.by);
    case 'quantize':
      return quantized(input, operation.block);
    case 'average':
      return averaged(inputs, operation.to);
    case 'dequantize':
      return dequantized(inputs, operation);
    case 'add-adapter':
      return withAdapter(inputs, operation);
  }
}

/** `find` gives the tensor of every stored recipe, and may give any other that it already has. */
export function buildTensor(recipe: Recipe, find: (recipe: Recipe) => Tensor | undefined): Tensor {
  const found = find(recipe);
  if (found) return found;
  if (recipe.kind === 'stored') throw new RangeError(`Source ${recipe.source} has no tensor ${recipe.id}`);
  const inputs = recipe.inputs.map((input) => buildTensor(input, find));
  return { ...applyOperation(recipe, inputs), openSpill: inputs.find(({ openSpill }) => openSpill)?.openSpill };
}

/** A recipe that puts another through these operations in turn. */
export function chained(input: Recipe, operations: readonly Operation[]): Recipe {
  return operations.reduce<Recipe>((recipe, operation) => ({ ...operation, inputs: [recipe] }), input);
}

/** A recipe and all that it is made from, inputs first. */
export function recipesIn(recipe: Recipe): Recipe[] {
  return recipe.kind === 'stored' ? [recipe] : [...recipe.inputs.flatMap(recipesIn), recipe];
}
