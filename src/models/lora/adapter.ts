// A PEFT adapter: which of its tensors update a module of the base, and which replace a tensor.
import { isJsonObject, objectOf } from '../../codecs/text/json';
import { entryOf } from '../../core/collections';
import { volume } from '../../core/model/box';
import type { AdapterDescription } from '../../core/model/description';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { compareNames } from '../../core/text/natural-order';
import { unmergeableVariant } from './variants';

const WRAPPER = /^base_model\.model\./;
/** With resized embeddings, PEFT also saves what lies inside its wrappers. */
const WRAPPED = /\.(base_layer|modules_to_save)\./;
const UNUSED_ORIGINAL = '.original_module.';
const FACTOR = /^(.+)\.lora_(?:([AB])\.weight|embedding_([AB])|magnitude_vector(?:\.weight)?)$/s;

/** `module.weight += scale * b @ a`, or its transpose. */
export interface Update {
  module: string;
  a: Tensor;
  b: Tensor;
  rank: number;
  isEmbedding: boolean;
  /** DoRA's length for each row of the sum. */
  magnitude?: Tensor;
}

export interface Adapter {
  config: Metadata;
  updates: Update[];
  /** By the name of the base's tensor. */
  replacements: Map<string, Tensor>;
  /** Where its tensors contradict each other or the config, so that PEFT cannot load it either. */
  mismatches: { kind: 'missing-tensor' | 'config-mismatch'; tensor: string; what: string }[];
  /** Why it cannot be merged, as a clause. */
  refusal?: string;
}

export function readAdapter(config: Metadata, tensors: Tensor[]): Adapter {
  const modules = new Map<string, Partial<Update>>();
  const replacements = new Map<string, Tensor>();
  let refusal = unmergeableVariant(config);
  for (const tensor of tensors) {
    const name = tensor.name.replace(WRAPPER, '');
    const [, module, linear, embedding] = (FACTOR.exec(name) ?? []) as (string | undefined)[];
    if (module !== undefined) {
      const update = entryOf(modules, module, (): Partial<Update> => ({}));
      const letter = linear ?? embedding;
      update[letter === 'A' ? 'a' : letter === 'B' ? 'b' : 'magnitude'] = tensor;
      update.isEmbedding ||= embedding !== undefined;
    } else if (/(^|\.)lora_/.test(name)) refusal ??= `it is not known what "${tensor.name}" does`;
    else if (!name.includes(UNUSED_ORIGINAL)) replacements.set(name.replace(WRAPPED, '.'), tensor);
  }

  const [updates, mismatches]: [Update[], Adapter['mismatches']] = [[], []];
  const ranks = statedRanks(config);
  for (const [module, { a, b, magnitude, isEmbedding = false }] of modules) {
    const rank = a?.shape.at(0) ?? 0;
    const lone = a && b ? undefined : (a ?? b);
    if (lone) {
      const tensor = lone.name.replace(/[AB](?=(\.weight)?$)/, a ? 'B' : 'A');
      mismatches.push({
        kind: 'missing-tensor',
        tensor,
        what: "is missing, so PEFT would not load that module's update",
      });
    } else if (a && rank > 0 && ranks && !ranks.includes(rank)) {
      const what = `has rank ${rank}, but adapter_config.json gives ${ranks.join(' or ')}`;
      mismatches.push({ kind: 'config-mismatch', tensor: a.name, what });
      refusal ??= `"${module}" ${what}, so its scale is in doubt. Is that the config that it was trained with?`;
    }
    if (!a || !b) refusal ??= `"${module}" lacks its ${a ? 'B' : 'A'} matrix`;
    else if (a.shape.length < 2 || volume(a.shape) === 0 || b.shape[1] !== rank || volume(b.shape.slice(1)) !== rank)
      refusal ??= `the A and B of "${module}" do not have one rank`;
    else updates.push({ module, a, b, rank, isEmbedding, magnitude });
    if (Boolean(magnitude) !== Boolean(config.use_dora))
      refusal ??= `"${module}" has ${magnitude ? 'a magnitude without' : 'no magnitude despite'} use_dora`;
  }
  if (tensors.length === 0) refusal ??= 'it has no tensors';
  return { config, updates, replacements, mismatches, refusal };
}

/** Undefined where the config does not settle them. An update of stacked experts has a multiple of its rank. */
function statedRanks({
  peft_type: type,
  r,
  rank_pattern: others,
  target_parameters: stacked,
}: Metadata): number[] | undefined {
  if (type !== 'LORA' || typeof r !== 'number' || (stacked && JSON.stringify(stacked) !== '[]')) return undefined;
  return [...new Set([r, ...Object.values(objectOf(others)).map(Number)])];
}

export function describeAdapter({ config, updates, refusal }: Adapter): AdapterDescription {
  const distinct = (values: unknown[]): number[] =>
    [...new Set(values.filter((value) => typeof value === 'number'))].sort((a, b) => a - b);
  const { peft_type: type, alpha_pattern: alphas, base_model_name_or_path: base } = config;
  const lora = `${config.use_rslora ? 'rs' : ''}${config.use_dora ? 'DoRA' : 'LoRA'}`;
  // In `to_out.0`, the number alone would say nothing.
  const targets = updates.map(({ module }) => module.split(/\.(?!\d+(?:\.|$))/).at(-1) ?? module);
  return {
    method: typeof type === 'string' && type !== 'LORA' ? type : lora,
    ranks: distinct(updates.map(({ rank }) => rank)),
    alphas: distinct([config.lora_alpha, ...(isJsonObject(alphas) ? Object.values(alphas) : [])]),
    targets: [...new Set(targets)].sort(compareNames),
    base: typeof base === 'string' ? base : undefined,
    refusal,
  };
}

/** Says which of the names a regular expression matches. */
export type PatternTest = (names: string[], pattern: string) => Promise<boolean[]>;

/** By module. Absent where the config has no number for it. */
export async function alphasOf({ config, updates }: Adapter, test: PatternTest): Promise<Map<string, number>> {
  const modules = updates.map(({ module }) => module);
  const found = new Map<string, unknown>();
  for (const [key, alpha] of Object.entries(objectOf(config.alpha_pattern))) {
    const pattern = `^(.*\\.)?(${key})$`;
    // There can be a key for every module, and one without operators cannot take long.
    const plain = /^[\w.]{1,500}$/.test(key) ? new RegExp(pattern) : undefined;
    const matches = plain ? modules.map((module) => plain.test(module)) : await test(modules, pattern);
    for (const [at, module] of modules.entries()) if (matches[at] && !found.has(module)) found.set(module, alpha);
  }
  return new Map(
    modules.flatMap((module) => {
      const alpha = found.has(module) ? found.get(module) : config.lora_alpha;
      return typeof alpha === 'number' ? [[module, alpha]] : [];
    }),
  );
}

export function scaleOf({ config }: Adapter, { rank }: Update, alpha: number): number {
  return alpha / (config.use_rslora ? Math.sqrt(rank) : rank);
}
