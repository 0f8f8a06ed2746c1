// The plan of a GGUF file, from a model with its config and tokenizer or from another GGUF.
import { editKeys } from '../../convert/gguf/edits';
import { encode, ownType, shapeOf, type Encoded } from '../../convert/gguf/encode';
import { errorNotes } from '../../convert/gguf/errors';
import type { GgufWeight, SourceWeight } from '../../convert/gguf/tensors';
import { chooseTypes, isMatrix, MAIN_TYPES, type TensorType } from '../../convert/gguf/types';
import { Notes } from '../../convert/notes';
import { axisOrders } from '../../convert/permute';
import { withoutDropped, type TensorPlan } from '../../convert/plan';
import { newNames } from '../../convert/rename';
import type { TensorConversion } from '../../convert/request';
import { named } from '../../convert/weight';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { kindOf } from '../../core/model/dtype';
import { fail } from '../../core/model/problem';
import { typeName, type Tensor } from '../../core/model/tensor';
import { uint32, valuesOf, type Keys } from '../../formats/gguf/keys';
import { FILE_TYPES, type FileType, type OPTIONS } from '../../formats/gguf/options';
import type { Contents } from '../../formats/gguf/write';
import type { OutputTensor, Parsed } from '../../formats/writer';
import type { Recipe } from '../../models/recipes/recipe';
import { replacerOf, withFiles, type FileOrigin } from '../open/origin';
import type { Scheduler } from '../scheduler/scheduler';
import { streamRecipes } from '../scheduler/stream-recipe';
import { modelOfFolder, modelOfGguf, type GgufModel, type GgufSource } from './gguf-model';

export async function planGguf(
  source: GgufSource,
  conversion: TensorConversion,
  job: Job,
): Promise<TensorPlan & { origins: FileOrigin[] }> {
  const { checkpoint, scheduler } = source;
  const { sources } = scheduler;
  const build = (recipe: Recipe): Tensor => sources.build(recipe);
  const options: Parsed<typeof OPTIONS> = conversion.options;
  const notes = new Notes();
  const isGguf = checkpoint.found.format.id === 'gguf';
  const fileType = fileTypeOf(options.quantize, conversion) ?? (isGguf && source.dequantize ? 'f32' : undefined);
  const weights = await changedWeights(source, conversion, notes);
  const model = await (isGguf ? modelOfGguf : modelOfFolder)(source, weights, notes);

  const listed = model.weights.map((weight) => ({ name: weight.name, shape: shapeOf(weight, build) }));
  const floats = listed.filter(
    (_, at) => !isGguf || kindOf(build(model.weights[at].parts[0].recipe).dtype) === 'float',
  );
  const chosen = fileType && chooseTypes(floats, fileType, valuesOf(model.keys), notes);
  const typeOf = (weight: GgufWeight, at: number): TensorType | undefined => {
    const isUncast = weight.parts.some(({ source: { name } }) => conversion.changes.uncast?.has(name));
    const type = isUncast ? undefined : chosen?.get(weight.name);
    if (type || (isGguf && weight.parts[0].recipe.kind === 'stored')) return type;
    return isMatrix(listed[at]) ? ownType(weight, build) : 'float32';
  };
  const encoded = model.weights.map((weight, at) => encode(weight, typeOf(weight, at), build, notes));
  for (const tensor of encoded) {
    const refusal = conversion.writer.refuses?.(tensor);
    if (refusal) fail('unsupported', `"${tensor.name}" cannot be written: ${refusal}.`);
  }
  const keys = withFileType(model, fileType ?? (isGguf ? undefined : commonestType(encoded)));
  editKeys(keys, options, notes);

  const written = encoded.map((tensor, at) => ({
    source: model.weights[at].parts[0].source,
    recipe: tensor.recipe,
    output: outputOf(tensor, scheduler),
  }));
  const contents: Contents = { keys, data: () => bytesOf(encoded, scheduler) };
  const tensors = written.map(({ output }) => output);
  const { files } = conversion.writer.plan({ stem: conversion.stem, tensors, metadata: {}, options: contents });
  const errors = await withFiles(
    sources.checkpoints.map(({ origin }) => origin),
    () =>
      errorNotes(
        encoded.flatMap(({ quantized }) => quantized ?? []),
        job,
      ),
  );
  return { files: tensors.length > 0 ? files : [], notes: notes.with(errors), written, origins: model.origins };
}

/** A cast is another way to name a type of floats. */
function fileTypeOf(quantize: string | undefined, { changes: { cast } }: TensorConversion): FileType | undefined {
  if (!cast) return FILE_TYPES.find((type) => type === quantize);
  if (quantize)
    fail('bad-option', `The weights cannot be both cast to ${cast} and written as ${quantize}. Choose one.`);
  return (
    FILE_TYPES.find((type) => MAIN_TYPES[type][0] === cast) ??
    fail('bad-option', `llama.cpp does not compute with ${cast}.`)
  );
}

/** Renames and permutes come first here, so that they can bring a source to the names and shapes of Transformers. */
async function changedWeights(
  { checkpoint, weights, scheduler }: GgufSource,
  { changes, writer }: TensorConversion,
  notes: Notes,
): Promise<SourceWeight[]> {
  const built = weights.map((weight) => ({
    ...weight,
    tensor: named(scheduler.sources.build(weight.recipe), weight.name),
  }));
  const opaque = built.find(({ tensor }) => tensor.dtype === 'opaque')?.tensor;
  if (opaque && checkpoint.found.format.id === 'gguf')
    fail(
      'unsupported',
      `"${opaque.name}" is ${typeName(opaque)}, which cannot be read, so the model would not be whole.`,
    );
  const included = withoutDropped(built, changes, notes);
  const [tensors, replace] = [included.map(({ tensor }) => tensor), replacerOf(checkpoint.origin)];
  const names = await newNames(tensors, changes, replace, writer, notes);
  const orders = await axisOrders(tensors, changes, replace, notes);
  return included.map(({ tensor, recipe, ...weight }, at) => {
    const order = orders.at(at);
    return {
      ...weight,
      name: names[at],
      source: tensor,
      recipe: order ? { kind: 'permute', order, inputs: [recipe] } : recipe,
    };
  });
}

function commonestType(tensors: Encoded[]): FileType | undefined {
  const bytesAs = (type: FileType): number =>
    sumOf(tensors, ({ dtype, bytes }) => (dtype === MAIN_TYPES[type][0] ? bytes : 0));
  return FILE_TYPES.toSorted((a, b) => bytesAs(b) - bytesAs(a))[0];
}

function withFileType({ keys }: GgufModel, type: FileType | undefined): Keys {
  if (!type) return new Map(keys);
  return new Map(keys)
    .set('general.file_type', uint32(MAIN_TYPES[type][1]))
    .set('general.quantization_version', uint32(2));
}

function outputOf(tensor: Encoded, scheduler: Scheduler): OutputTensor {
  const { name, dtype, blockType, shape, bytes } = tensor;
  const cut = (): never => fail('internal', 'GGUF holds each tensor in one piece.');
  return { name, dtype, blockType, shape, bytes, read: () => bytesOf([tensor], scheduler), cut };
}

async function* bytesOf(tensors: Encoded[], scheduler: Scheduler): AsyncGenerator<Uint8Array> {
  const waiting: Recipe[] = [];
  const computed = (): AsyncIterable<Uint8Array> =>
    streamRecipes(scheduler, waiting.splice(0)) as AsyncIterable<Uint8Array>;
  for (const { recipe, copy } of tensors) {
    if (!copy) waiting.push(recipe);
    else {
      yield* computed();
      yield* copy();
    }
  }
  yield* computed();
}
