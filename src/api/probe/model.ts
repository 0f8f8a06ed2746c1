// Makes whatever was opened ready for a pass: a folder, a quantized one, a GGUF, a training layout, or a base with an adapter.
import { Notes } from '../../convert/notes';
import type { Weight } from '../../convert/weight';
import { indices, sumOf } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';
import { fail, isError, ProblemError } from '../../core/model/problem';
import { storedBytes } from '../../core/model/tensor';
import { describeFamily, familyOf } from '../../models/architectures/hugging-face';
import { FAMILIES } from '../../models/architectures/registry';
import { StrictSettings } from '../../models/architectures/strict-settings';
import { ggufSettings } from '../../models/forward/gguf-settings';
import type { Model } from '../../models/forward/model';
import { rotaryOfConfig } from '../../models/forward/rotary';
import { listed } from '../../core/text/humanize';
import { dequantizingSteps } from '../convert/dequantizing';
import { adapterStep } from '../convert/merging';
import { weightOf } from '../convert/source-tensors';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Scheduler } from '../scheduler/scheduler';
import type { Sources } from '../scheduler/sources';
import { recipesOfFolder, recipesOfGguf } from './recipes';
import { RecipeWeights, type Recipes } from './weights';

const VISION = /(^|\.)(vision_tower|visual|multi_modal_projector)\./;

export interface ReadyModel extends Model {
  weights: RecipeWeights;
  title: string;
  /** For each layer: what its tensors' stored names begin with, and their stored size. */
  stored: { prefix: string; bytes: number }[];
  headBytes: number;
  notes: string[];
}

type ModelWithRecipes = Pick<ReadyModel, 'title' | 'layers' | 'computation' | 'loader' | 'rotary'> & {
  recipes: Recipes;
};

export function isGguf({ found }: OpenCheckpoint): boolean {
  return found.format.id === 'gguf';
}

/** `checkpoint` has Transformers' names, or is a GGUF. Reads no values, and throws for all that it would have to guess. */
export async function readyModel(
  checkpoint: OpenCheckpoint,
  adapter: OpenCheckpoint | undefined,
  scheduler: Scheduler,
): Promise<ReadyModel> {
  const { sources, job } = scheduler;
  const [unreadable] = [...checkpoint.folder.problems, ...checkpoint.quantizationProblems].filter(isError);
  if (unreadable) throw new ProblemError(unreadable);
  if (adapter && isGguf(checkpoint))
    fail('unsupported', 'An adapter is not merged into a GGUF. Probe the folder of the model that it was trained on.');
  const notes: string[] = [];
  const { recipes, ...described } = isGguf(checkpoint)
    ? ofGguf(checkpoint, scheduler, notes)
    : await ofFolder(checkpoint, adapter, sources, notes);
  const storedOf = (some: Recipes): ReadyModel['stored'][number] => {
    const own = sources.checkpoints.flatMap((one) =>
      one === adapter ? [] : sources.entriesIn([...some.values()].flat(), one),
    );
    const tensors = own.filter(({ recipe }) => !recipe).map(({ tensor }) => tensor);
    return { prefix: commonPrefix(tensors.map(({ name }) => name)), bytes: sumOf(tensors, storedBytes) };
  };
  const among = (prefix: string): Recipes => new Map([...recipes].filter(([name]) => name.startsWith(prefix)));
  return {
    ...described,
    weights: new RecipeWeights(recipes, scheduler),
    stored: indices(described.layers).map((layer) => storedOf(among(`blk.${layer}.`))),
    headBytes: storedOf(among('output.')).bytes,
    notes,
    pause: () => job.step(),
  };
}

function commonPrefix(names: string[]): string {
  const parts = (names.at(0) ?? '').split(/(?<=[./])/);
  while (!names.every((name) => name.startsWith(parts.join('')))) parts.pop();
  return parts.join('');
}

function ofGguf(checkpoint: OpenCheckpoint, scheduler: Scheduler, notes: string[]): ModelWithRecipes {
  const { sources } = scheduler;
  const { architecture } = checkpoint.components[0];
  if (!architecture) fail('unsupported', 'It holds no whole language model.');
  const gguf = ggufSettings(checkpoint.metadata);
  if (architecture.depth === 'none')
    return gguf.settings.refuse('num_hidden_layers', 'a number of layers that can be opened');
  if (gguf.family.type === 'gpt_oss')
    notes.push(
      "It was run as llama.cpp runs it, which rounds YaRN's range. gpt-oss's config says not to, so the two differ a little.",
    );
  const computation = gguf.family.computation(gguf.settings);
  const weights = checkpoint.weights.map((entry) => weightOf(entry, sources));
  const recipes = recipesOfGguf(gguf, architecture, weights, sources);
  return {
    title: gguf.family.title,
    layers: gguf.settings.count('num_hidden_layers'),
    computation,
    loader: 'llama.cpp',
    rotary: (choice, tokens) => gguf.rotary(new RecipeWeights(recipes, scheduler), choice, tokens),
    recipes,
  };
}

async function ofFolder(
  checkpoint: OpenCheckpoint,
  adapter: OpenCheckpoint | undefined,
  sources: Sources,
  notes: string[],
): Promise<ModelWithRecipes> {
  const { config: own, adapterConfig } = checkpoint.folder;
  if (adapterConfig)
    fail(
      'bad-option',
      'It is an adapter, and needs its base. Choose that on the page, or run: probe BASE --merge ADAPTER',
    );
  if (!own)
    fail(
      'missing-file',
      'It has no config.json to say what model it is. Take one from a Hugging Face folder with --like.',
    );
  const family = familyOf(own) ?? refuseArchitecture(own);
  const merging =
    adapter && (await adapterStep({ base: checkpoint, adapter }, sources, { dequantize: true }, undefined));
  const config = { ...own, ...merging?.settings };
  let weights: Weight[] = checkpoint.weights.map((entry) => weightOf(entry, sources));
  if (weights.some(({ name }) => VISION.test(name)))
    notes.push('Only the language model was run, and not its vision tower.');
  const stepNotes = new Notes();
  if (merging) weights = await merging.step(weights, stepNotes);
  weights = weights.filter(({ name }) => !VISION.test(name));
  for (const step of dequantizingSteps(checkpoint, sources, true)) weights = await step(weights, stepNotes);
  notes.push(
    ...stepNotes.with([]).flatMap(({ kind, message }) => (kind === 'loss' || kind === 'warning' ? message : [])),
  );
  if (checkpoint.weights.some(({ recipe }) => recipe))
    notes.push(
      'The weights were dequantized, and all else is float32. A runtime that quantizes its activations too will differ more.',
    );
  if (config.auto_map)
    notes.push(`The model's own code was not run. It was computed as Transformers' ${family.title}.`);

  const architecture = describeFamily(
    family,
    config,
    weights.map(({ name }) => name),
  );
  if (architecture.depth === 'none')
    fail('unsupported', architecture.reason.replace('checked against its config', 'run'));
  const settings = new StrictSettings(architecture.settings);
  settings.oneOf('is_causal', [true]);
  settings.oneOf('per_layer_config', [null]);
  const computation = family.computation(settings);
  // With a vision tower, Transformers does not cap the logits.
  if (config.model_type !== family.type) computation.logitCap = undefined;
  return {
    title: family.title,
    layers: settings.count('num_hidden_layers'),
    computation,
    loader: 'Transformers',
    rotary: async (choice, tokens) => rotaryOfConfig(settings, choice, tokens),
    recipes: recipesOfFolder(architecture, weights, sources, notes),
  };
}

function refuseArchitecture(config: Metadata): never {
  const type = config.model_type ?? config['_class_name'];
  const what =
    typeof type === 'string' ? `The probe does not know the architecture ${type}` : 'Its config names no model_type';
  const titles = FAMILIES.map(({ title }) => title);
  return fail('unsupported', `${what}. It runs ${listed(titles, titles.length)}.`);
}
