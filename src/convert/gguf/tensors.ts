// From a Hugging Face model's weights to GGUF's: other names, experts in one stack, and rows in llama.cpp's order.
import { groupBy } from '../../core/collections';
import { sameShape, shapeText } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { counted } from '../../core/text/humanize';
import type { DescribedTensor, GgufTensor } from '../../models/architectures/architecture';
import type { FullArchitecture } from '../../models/architectures/hugging-face';
import { operationToGguf, reordersRows, rotaryOrder } from '../../models/names/gguf';
import type { Recipe } from '../../models/recipes/recipe';
import { isOptimizerState } from '../../models/roles';
import type { Notes } from '../notes';
import type { Weight } from '../weight';

/** A weight under its name after any renames, with the tensor that it was before them. */
export interface SourceWeight extends Weight {
  source: Tensor;
}

/** One tensor of the file. */
export interface GgufWeight {
  name: string;
  /** One, or one for each expert. */
  parts: SourceWeight[];
  isStack?: boolean;
}

/** Throws unless they are all that the architecture needs, in its shapes. `metadata` has the hyperparameters. */
export function ggufWeights(
  weights: SourceWeight[],
  architecture: FullArchitecture,
  metadata: Metadata,
  build: (recipe: Recipe) => Tensor,
  notes: Notes,
): GgufWeight[] {
  const byName = byStoredName(weights, architecture);
  const described = architecture.tensors();
  noteLeftOut(byName, architecture, notes);
  const isTied = shareTied(byName, architecture, notes);
  // llama.cpp uses the embedding for a missing head, which is right only for a tied model.
  const isNeeded = ({ name, gguf }: DescribedTensor): boolean => !!gguf && !(isTied && name === architecture.head);
  const missing = described.filter((one) => isNeeded(one) && !byName.has(one.name));
  if (missing.length > 0) refuseMissing(missing, byName, architecture);

  const placed = described.flatMap(({ name, shape, gguf = [] }) => {
    const weight = byName.get(name);
    if (!weight) return [];
    return gguf.map((form) => {
      const own = build(weight.recipe).shape;
      if (!sameShape(own, shape))
        fail(
          'index-mismatch',
          `"${weight.name}" has shape ${shapeText(own)}, but config.json needs ${shapeText(shape)}.`,
        );
      return { form, weight: inForm(weight, form, own, metadata, notes) };
    });
  });
  return Array.from(
    groupBy(placed, ({ form }) => form.name),
    ([name, own]) => ({ name, parts: own.map(({ weight }) => weight), isStack: own[0].form.expert !== undefined }),
  );
}

function byStoredName(weights: SourceWeight[], architecture: FullArchitecture): Map<string, SourceWeight> {
  const byName = new Map<string, SourceWeight>();
  for (const weight of weights) {
    const name = architecture.storedName(weight.name);
    const other = byName.get(name);
    if (other)
      fail('index-mismatch', `"${other.name}" and "${weight.name}" are two names of one weight. Leave one out.`);
    byName.set(name, weight);
  }
  return byName;
}

function noteLeftOut(byName: Map<string, SourceWeight>, architecture: FullArchitecture, notes: Notes): void {
  const forms = new Map(architecture.tensors().map(({ name, gguf }) => [name, gguf]));
  for (const [name, { source }] of byName) {
    if (forms.get(name)) continue;
    if (/^(vision_tower|multi_modal_projector)\./.test(name))
      notes.add('loss', 'The vision tower is left out, so the model will read text only.', source.name);
    else if (isOptimizerState(source)) notes.add('change', 'Optimizer state is left out.', source.name);
    else if (architecture.ignores(name))
      notes.add('info', 'Left out, as a table that llama.cpp computes.', source.name);
    else notes.add('loss', `Left out, as no part of llama.cpp's ${architecture.title}.`, source.name);
  }
}

/** Leaves a tied model with its embedding, and with a head only if that is stored apart. */
function shareTied(byName: Map<string, SourceWeight>, { tied }: FullArchitecture, notes: Notes): boolean {
  for (const [headName, embeddingName] of tied) {
    const [head, embedding] = [byName.get(headName), byName.get(embeddingName)];
    if (!head) continue;
    const isShared = ({ source, recipe }: SourceWeight, other: SourceWeight): boolean =>
      recipe.kind === 'stored' && other.recipe.kind === 'stored' && source.tiedTo === other.source.name;
    if (!embedding || isShared(head, embedding) || isShared(embedding, head)) {
      byName.set(embeddingName, embedding ?? head);
      byName.delete(headName);
    } else {
      const message =
        'The config ties the head to the embedding, but it is stored too. llama.cpp will use the stored one.';
      const [a, b] = [head, embedding].map(({ summary }) => summary && JSON.stringify(summary.stats));
      notes.add(a && b && a !== b ? 'warning' : 'info', message, head.source.name);
    }
  }
  return tied.length > 0;
}

function refuseMissing(
  missing: DescribedTensor[],
  byName: Map<string, SourceWeight>,
  architecture: FullArchitecture,
): never {
  const [{ name }] = missing;
  const more = missing.length > 1 ? ` and ${counted(missing.length - 1, 'more tensor')}` : '';
  const wrapped = [...byName.keys()].find((other) => other.endsWith(`.${name}`));
  const advice = wrapped
    ? `It is there as "${wrapped}": add --root ${wrapped.slice(0, -name.length - 1)}, or --repair.`
    : 'Give the tensors the names that Transformers has with --repair or --rename, or take them from the base model with --fill-from.';
  return fail(
    'unsupported',
    `llama.cpp's ${architecture.title} needs "${name}"${more}, which the source lacks. ${advice}`,
  );
}

function inForm(
  weight: SourceWeight,
  form: GgufTensor,
  shape: Tensor['shape'],
  metadata: Metadata,
  notes: Notes,
): SourceWeight {
  const { name } = weight.source;
  let { recipe } = weight;
  const operation = operationToGguf(form, shape);
  if (operation) recipe = { ...operation, inputs: [recipe] };
  if (form.change === 'plus-one')
    notes.add('change', 'One is added to each value of a norm, as llama.cpp expects.', name);
  if (form.expert !== undefined)
    notes.add('change', "Each layer's experts are stacked, in one tensor for each projection.", name);
  const order = reordersRows(metadata) && rotaryOrder(form.name, shape[0], metadata);
  if (order) {
    recipe = { kind: 'reorder-rows', order, inputs: [recipe] };
    notes.add('change', "Each head's rows are put in llama.cpp's order.", name);
  }
  return { ...weight, recipe };
}
