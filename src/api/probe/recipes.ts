// Finds each weight that a pass needs among a checkpoint's, and brings it into GGUF's form and under GGUF's name.
import type { Weight } from '../../convert/weight';
import { entryOf } from '../../core/collections';
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { fail } from '../../core/model/problem';
import { quotedList } from '../../core/text/humanize';
import type { Architecture, DescribedTensor } from '../../models/architectures/architecture';
import { decoderTensors, headTensor } from '../../models/architectures/decoder';
import type { FullArchitecture } from '../../models/architectures/hugging-face';
import type { GgufSettings } from '../../models/forward/gguf-settings';
import { operationToGguf } from '../../models/names/gguf';
import { withoutWrappers } from '../../models/names/wrappers';
import { chained, type Recipe } from '../../models/recipes/recipe';
import type { Sources } from '../scheduler/sources';
import type { Recipes } from './weights';

const [EMBEDDING, HEAD] = ['token_embd.weight', 'output.weight'];
const ROTARY_TABLES = ['rope_freqs.weight', 'rope_factors_long.weight', 'rope_factors_short.weight'];

/** Hands out the weights that are whole and of the right shape, and remembers which were asked for. */
class WeightLookup {
  readonly missing: string[] = [];
  readonly unused: Set<Weight>;
  readonly #byName: Map<string, Weight>;
  readonly #sources: Sources;

  constructor(weights: Weight[], sources: Sources, keyOf = (name: string): string => name) {
    this.unused = new Set(weights);
    this.#byName = new Map(weights.map((weight) => [keyOf(weight.name), weight]));
    this.#sources = sources;
  }

  take(key: string, shape?: Shape): Recipe | undefined {
    const weight = this.#byName.get(key);
    if (!weight) return undefined;
    this.unused.delete(weight);
    const { name, recipe, defect } = weight;
    if (defect) fail('gap', `"${name}" cannot be used, because ${defect}.`);
    const { dtype, shape: own } = this.#sources.build(recipe);
    if (!/^b?float(16|32|64)$/.test(dtype))
      fail('unsupported', `"${name}" is ${dtype}, and how it was quantized is not known.`);
    if (shape && !sameShape(own, shape))
      fail('index-mismatch', `"${name}" is ${shapeText(own)}, and the model's settings make it ${shapeText(shape)}.`);
    return recipe;
  }

  refuseIfMissing(): void {
    const { missing } = this;
    if (missing.length > 0) fail('gap', `${quotedList(missing, 3)} ${missing.length > 1 ? 'are' : 'is'} missing.`);
  }
}

export function recipesOfFolder(
  architecture: FullArchitecture,
  weights: Weight[],
  sources: Sources,
  notes: string[],
): Recipes {
  const described = architecture.tensors();
  const names = new Set(described.map(({ name }) => name));
  const unwrapped = new Map(described.map(({ name }) => [withoutWrappers(name), name]));
  const stored = new Set(weights.map(({ name }) => architecture.storedName(name)));
  const wrapped: string[] = [];
  const lookup = new WeightLookup(weights, sources, (name) => {
    const own = architecture.storedName(name);
    const inner = names.has(own) ? undefined : unwrapped.get(withoutWrappers(name));
    if (inner === undefined || stored.has(inner)) return own;
    wrapped.push(name);
    return inner;
  });
  if (wrapped.length > 0)
    notes.push(`Names such as "${wrapped[0]}" were taken without their wrappers. Transformers would not find them.`);

  for (const [head] of architecture.tied.filter((pair) => pair.every((name) => stored.has(name))))
    notes.push(`The config ties "${head}" to the embedding, and it is stored too. Its own values were used.`);

  const recipes: Recipes = new Map();
  const tied = new Map(architecture.tied.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
  for (const tensor of described) {
    const { name, shape, gguf } = tensor;
    // A vision tower has no form in GGUF, and is not run.
    if (!gguf) continue;
    const recipe = lookup.take(name, shape) ?? lookup.take(tied.get(name) ?? name, shape);
    if (recipe) addForms(recipes, tensor, recipe);
    else lookup.missing.push(name);
  }
  lookup.refuseIfMissing();
  const unused = [...lookup.unused]
    .map(({ name }) => name)
    .filter((name) => !names.has(architecture.storedName(name)) && !architecture.ignores(name));
  if (unused.length > 0) notes.push(`The architecture has no use for ${quotedList(unused, 3)}.`);
  return recipes;
}

function addForms(recipes: Recipes, { name, shape, gguf: forms = [] }: DescribedTensor, recipe: Recipe): void {
  if (forms.some(({ change }) => change === 'other')) {
    // The blocks know Transformers' own form of these. Only gpt-oss's experts are [inputs, outputs] there.
    const own = forms[0].name.replace('ffn_gate_exps', 'ffn_up_exps');
    const isTransposed = /\.experts\.\w+_proj$/.test(name);
    recipes.set(own, isTransposed ? chained(recipe, [{ kind: 'permute', order: [0, 2, 1] }]) : recipe);
    return;
  }
  for (const form of forms) {
    const operation = operationToGguf(form, shape);
    const formed = operation ? chained(recipe, [operation]) : recipe;
    if (form.expert === undefined) recipes.set(form.name, formed);
    else (entryOf(recipes, form.name, () => []) as Recipe[])[form.expert] = formed;
  }
}

export function recipesOfGguf(
  { family, settings }: GgufSettings,
  { ignores }: Pick<Architecture, 'ignores'>,
  weights: Weight[],
  sources: Sources,
): Recipes {
  const lookup = new WeightLookup(weights, sources);
  const recipes: Recipes = new Map();
  const take = (name: string, shape?: Shape, optional = false): Recipe | undefined => {
    const recipe = lookup.take(name, shape);
    if (recipe) recipes.set(name, recipe);
    else if (!optional) lookup.missing.push(name);
    return recipe;
  };
  for (const { shape: own, gguf = [] } of [...decoderTensors(family, settings, 'mlx'), headTensor('', settings)])
    for (const { name, shape = own.filter((length, axis) => length > 1 || axis === 0), optional } of gguf) {
      // llama.cpp adds a bias wherever it finds one.
      if (take(name, shape, optional) && name.endsWith('.weight'))
        take(name.replace(/weight$/, 'bias'), shape.length > 1 ? shape.slice(0, -1) : shape, true);
      if (name.endsWith('attn_v_b.weight'))
        joinKeysAndValues(recipes, name.replace('attn_v_b.weight', ''), own, lookup);
    }
  for (const name of ROTARY_TABLES) take(name, undefined, true);
  lookup.refuseIfMissing();
  const unknown = [...lookup.unused].map(({ name }) => name).filter((name) => name.endsWith('.bias') || !ignores(name));
  if (unknown.length > 0) fail('unsupported', `The probe does not know what to do with ${quotedList(unknown, 3)}.`);
  if (!recipes.has(HEAD)) recipes.set(HEAD, recipes.get(EMBEDDING) ?? []);
  return recipes;
}

/** Newer files have DeepSeek's expansion of the latent vector in two, of which the keys' is transposed. */
function joinKeysAndValues(recipes: Recipes, block: string, shape: Shape, lookup: WeightLookup): void {
  const [keys, values] = ['k', 'v'].map((part) => lookup.take(`${block}attn_${part}_b.weight`));
  const name = `${block}attn_kv_b.weight`;
  if (keys && values) {
    const inputs = [chained(keys, [{ kind: 'permute', order: [0, 2, 1] }]), values];
    const joined: Recipe = {
      kind: 'join',
      axis: 1,
      inputs: inputs.map((one) => chained(one, [{ kind: 'cast', to: 'float32' }])),
    };
    recipes.set(name, chained(joined, [{ kind: 'reshape', shape }]));
  } else if (!recipes.has(name)) lookup.missing.push(name);
}
