// Finds the base's tensor for each part of an adapter. It reads no values, and refuses what does not fit.
import { sameShape, shapeText, volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { listed } from '../../core/text/humanize';
import { scaleOf, type Adapter, type Update } from './adapter';

const HEAD = 'lm_head.weight';
const EMBEDDING = /(^|\.)(embed_tokens|wte|word_embeddings|embed_in|tok_embeddings|shared)\.weight$/;
/** What Transformers calls the body of a model that has a head. Either side may have been saved without it. */
const BODIES = ['model.', 'transformer.', 'bert.', 'roberta.', 'gpt_neox.'];

export interface ScaledUpdate extends Update {
  alpha: number;
  scale: number;
  /** The base is [in, out]. */
  transposed: boolean;
}

/** What becomes of one tensor. */
export interface MergedWeight {
  /** Absent if the base has no such tensor. */
  before?: Tensor;
  /** What the update is added to: the base's tensor, or the adapter's replacement. */
  start: Tensor;
  update?: ScaledUpdate;
}

/** The tensors that an updated weight is computed from, in the order that `withAdapter` takes. */
export function inputsOf(start: Tensor, { a, b, magnitude }: Update): Tensor[] {
  return [start, a, b, ...(magnitude ? [magnitude] : [])];
}

export interface Merge {
  /** By the names that `Base` has, or would have. */
  weights: Map<string, MergedWeight>;
  /** What the base's config must say afterwards. */
  settings: Metadata;
}

export interface Base {
  tensors: ReadonlyMap<string, Tensor>;
  config: Metadata | undefined;
}

type Refuse = (why: string) => never;

export function planMerge(adapter: Adapter, alphas: Map<string, number>, base: Base, refuse: Refuse): Merge {
  if (adapter.refusal) refuse(adapter.refusal);
  const nameInBase = renaming(adapter, base);
  const embedding = tiedEmbedding(base);
  const tensors = new Map(base.tensors);
  if (embedding !== undefined && !tensors.has(HEAD)) tensors.set(HEAD, base.tensors.get(embedding) as Tensor);

  const weights = new Map<string, MergedWeight>();
  const settings: Metadata = {};
  for (const [own, start] of adapter.replacements) {
    const name = nameInBase(own);
    const before = tensors.get(name);
    if (before && !sameShape(before.shape, start.shape)) {
      const hasTokens = name === HEAD || EMBEDDING.test(name);
      if (!hasTokens || !sameShape(before.shape.slice(1), start.shape.slice(1)))
        refuse(`"${name}" is ${shapeText(before.shape)} in the base and ${shapeText(start.shape)} in the adapter`);
      settings.vocab_size = start.shape[0];
    }
    weights.set(name, { before, start });
    // Unless PEFT made the module a copy of its own, it loads this into the one tensor that the two names share.
    const twin = name === HEAD ? embedding : name === embedding ? HEAD : undefined;
    if (twin !== undefined && !isOwnCopy(adapter, own) && !weights.has(twin))
      weights.set(twin, { before: tensors.get(twin), start });
  }

  const targets = adapter.updates.map((update) => {
    const name = nameInBase(`${update.module}.weight`);
    return { update, name, start: weights.get(name)?.start ?? tensors.get(name) };
  });
  const absent = targets.flatMap(({ name, start }) => (start ? [] : `"${name}"`));
  if (absent.length > 0)
    refuse(`the base has no ${listed(absent, 3)}. Is it the model that the adapter was trained on?`);
  const found = targets as Target[];
  const isTransposed = orientation(found, adapter, refuse);
  for (const target of found) {
    const { update, name, start } = target;
    const alpha = alphas.get(update.module) ?? refuse(`its config has no number for the alpha of "${update.module}"`);
    const transposed = isTransposed(target);
    if (kindOf(start.dtype) !== 'float') refuse(`"${name}" is of ${start.dtype}, and not of floats`);
    if (update.magnitude && transposed) refuse(`DoRA on "${name}", an embedding or a Conv1D layer, is not done`);
    if (update.magnitude && volume(update.magnitude.shape) !== start.shape[0])
      refuse(`the magnitude of "${name}" does not have a value for each row`);
    const scale = scaleOf(adapter, update, alpha);
    weights.set(name, { before: tensors.get(name), start, update: { ...update, alpha, scale, transposed } });
  }
  if (embedding !== undefined && untie(weights, embedding, adapter, base, refuse)) settings.tie_word_embeddings = false;
  return { weights, settings };
}

interface Target {
  update: Update;
  name: string;
  start: Tensor;
}

function renaming({ updates, replacements }: Adapter, { tensors }: Base): (name: string) => string {
  const names = [...updates.map(({ module }) => `${module}.weight`), ...replacements.keys()];
  const candidates = [
    (name: string): string => name,
    ...BODIES.flatMap((body) => [
      (name: string): string => (name.startsWith(body) ? name.slice(body.length) : name),
      (name: string): string => (tensors.has(body + name) ? body + name : name),
    ]),
  ];
  const matches = candidates.map((rename) => names.filter((name) => tensors.has(rename(name))).length);
  return candidates[matches.indexOf(Math.max(...matches))];
}

/** The name of the embedding that is also the head. Tying is the default, which older configs leave unsaid. */
function tiedEmbedding({ tensors, config }: Base): string | undefined {
  const architecture = Array.isArray(config?.architectures) ? config.architectures[0] : undefined;
  const hasHead = typeof architecture === 'string' && /(LM|LMHeadModel|Generation)$/.test(architecture);
  const isTied = config?.tie_word_embeddings ?? (!tensors.has(HEAD) || tensors.get(HEAD)?.tiedTo !== undefined);
  return hasHead && isTied ? [...tensors.keys()].find((name) => EMBEDDING.test(name)) : undefined;
}

function isOwnCopy({ config: { modules_to_save: saved } }: Adapter, name: string): boolean {
  return (
    Array.isArray(saved) && saved.some((module) => typeof module === 'string' && name.endsWith(`${module}.weight`))
  );
}

/** An adapter changes a tied head and embedding each by itself, so the merged model needs both. Says if it does. */
function untie(weights: Merge['weights'], embedding: string, adapter: Adapter, base: Base, refuse: Refuse): boolean {
  const [input, head] = [weights.get(embedding), weights.get(HEAD)];
  if (input?.start === head?.start && !input?.update && !head?.update) {
    if (!base.tensors.has(HEAD)) weights.delete(HEAD);
    return false;
  }
  if (adapter.config.ensure_weight_tying && (!input || !head || input.update || head.update))
    refuse('it has ensure_weight_tying, and what that does to the tied head is not stored in it');
  if (!/(CausalLM|LMHeadModel)"/.test(JSON.stringify(base.config?.architectures)))
    refuse(`it changes "${embedding}" or the head that is tied to it, and only a causal model's two can be untied`);
  const shared = base.tensors.get(embedding) as Tensor;
  if (!head && !base.tensors.has(HEAD)) weights.set(HEAD, { before: shared, start: shared });
  return true;
}

/**
 * Shapes tell which way round a matrix is, unless it is square. PEFT goes by each layer's class, and leaves in
 * `fan_in_fan_out` only the last, so the other layers are better evidence than that.
 */
function orientation(targets: Target[], { config }: Adapter, refuse: Refuse): (target: Target) => boolean {
  const waysOf = ({ update: { a, b, isEmbedding }, start: { shape }, name }: Target): boolean[] => {
    const product = [b.shape[0], ...a.shape.slice(1)];
    const ways = [
      ...(!isEmbedding && sameShape(shape, product) ? [false] : []),
      ...(shape.length === 2 && sameShape(shape, product.toReversed()) ? [true] : []),
    ];
    if (ways.length > 0) return ways;
    return refuse(`"${name}" is ${shapeText(shape)} in the base, and its update is ${shapeText(product)}`);
  };
  const layers = targets.filter(({ update, name }) => !update.isEmbedding && name !== HEAD).map(waysOf);
  const seen = new Set(layers.filter((ways) => ways.length === 1).flat());
  return (target) => {
    const ways = waysOf(target);
    if (ways.length === 1 || target.name === HEAD) return ways[0];
    if (seen.size > 1) refuse(`"${target.name}" is square, and the other layers do not agree on which way round it is`);
    return seen.size === 1 ? seen.has(true) : config.fan_in_fan_out === true;
  };
}
