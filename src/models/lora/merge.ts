// Finds the base's tensor for each part of an adapter. It reads no values, and refuses what does not fit.
import { sameShape, shapeText, volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { listed } from '../../core/text/humanize';
import { isConv1D } from '../architectures/conv1d';
import { scaleOf, type Adapter, type Update } from './adapter';
import { BaseNames, type Base } from './base';
import type { MergedWeight, Refuse } from './merged-weight';
import { taskOf } from './task';
import { shareReplacements, tiesOf, untie } from './ties';

const LANGUAGE_HEAD = /(^|\.)(lm_head|embed_out)\.|^cls\./;
const ANOTHER_BASE = 'Is it the model that the adapter was trained on?';

export interface Merge {
  /** By the names that `Base` has, or would have. */
  weights: Map<string, MergedWeight>;
  /** The base's tensors that the merged model has no use for. */
  dropped: string[];
  /** For a base that was saved without a head and now gets one: what its own names must begin with. */
  prefix: string;
  /** What the base's config must say afterwards. */
  settings: Metadata;
}

export function planMerge(adapter: Adapter, alphas: Map<string, number>, base: Base, refuse: Refuse): Merge {
  const names = new BaseNames(base, adapter);
  const task = taskOf(adapter, base, refuse);
  const ties = tiesOf(base, names, task === undefined);
  const tensors = new Map(base.tensors);
  for (const { members, tensor } of ties) for (const name of members) if (!tensors.has(name)) tensors.set(name, tensor);

  const weights = new Map<string, MergedWeight>();
  const isOfTask = (name: string): boolean => task?.head.some((own) => names.inBase(own) === name) === true;
  for (const [own, start] of adapter.replacements) {
    const name = names.inBase(own);
    const before = tensors.get(name);
    if (!before && !isOfTask(name))
      refuse(`it has a trained "${own}", for which the base has no place. ${ANOTHER_BASE}`);
    weights.set(name, { before, start });
  }
  shareReplacements(ties, weights, adapter, names);
  const settings = { ...task?.settings, ...resize(weights, base, names, isOfTask, task === undefined, refuse) };

  const targets = adapter.updates.map((update) => {
    const name = names.inBase(`${update.module}.weight`);
    return { update, name, start: weights.get(name)?.start ?? tensors.get(name) };
  });
  const absent = targets.flatMap(({ name, start }) => (start ? [] : `"${name}"`));
  if (absent.length > 0) refuse(`the base has no ${listed(absent, 3)}. ${ANOTHER_BASE}`);
  const found = targets as Target[];
  const isTransposed = orientation(found, adapter, base, names.head, refuse);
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
  if (untie(ties, weights, adapter, base, refuse)) settings.tie_word_embeddings = false;
  const dropped = task ? [...base.tensors.keys()].filter((name) => LANGUAGE_HEAD.test(name) && !weights.has(name)) : [];
  const isExtended = [...weights.keys()].some((name) => !base.tensors.has(name));
  return { weights, dropped, prefix: isExtended ? names.absentPrefix : '', settings };
}

/** Only tokens and labels can change in number. Gives what the config must then say. */
function resize(
  weights: Merge['weights'],
  { tensors }: Base,
  { embedding = '', head }: BaseNames,
  isOfTask: (name: string) => boolean,
  usesHead: boolean,
  refuse: Refuse,
): Metadata {
  const [from, to] = [tensors.get(embedding)?.shape[0], weights.get(embedding)?.start.shape[0]];
  for (const [name, { before, start }] of weights) {
    if (!before || sameShape(before.shape, start.shape)) continue;
    const hasOtherRows = isOfTask(name) || (before.shape[0] === from && start.shape[0] === to);
    if (!hasOtherRows || !sameShape(before.shape.slice(1), start.shape.slice(1)))
      refuse(`"${name}" is ${shapeText(before.shape)} in the base and ${shapeText(start.shape)} in the adapter`);
  }
  if (from === undefined || to === undefined || from === to) return {};
  for (const name of usesHead ? [head, head.replace(/weight$/, 'bias')] : [])
    if (tensors.get(name)?.shape[0] === from && weights.get(name)?.start.shape[0] !== to)
      refuse(`its embedding has ${to} tokens, and it has no "${name}" of that size`);
  // BART's kin keep this in a buffer, which PEFT does not save.
  const bias = tensors.get('final_logits_bias');
  if (bias && sameShape(bias.shape, [1, from]))
    weights.set('final_logits_bias', { before: bias, start: bias, columns: to });
  return { vocab_size: to };
}

interface Target {
  update: Update;
  name: string;
  start: Tensor;
}

/**
 * Tells whether a target is stored as [in, out]. Its shape decides, unless it is square: then the architecture does, or
 * else the other layers. `fan_in_fan_out` comes last, as PEFT saves only the value that held for the last layer.
 */
function orientation(
  targets: Target[],
  adapter: Adapter,
  { config, architecture }: Base,
  head: string,
  refuse: Refuse,
): (target: Target) => boolean {
  const waysOf = ({ update: { a, b, isEmbedding }, start: { shape }, name }: Target): boolean[] => {
    const product = [b.shape[0], ...a.shape.slice(1)];
    const ways = [
      ...(!isEmbedding && sameShape(shape, product) ? [false] : []),
      ...(shape.length === 2 && sameShape(shape, product.toReversed()) ? [true] : []),
    ];
    if (ways.length > 0) return ways;
    return refuse(`"${name}" is ${shapeText(shape)} in the base, and its update is ${shapeText(product)}`);
  };
  const layers = targets.filter(({ update, name }) => !update.isEmbedding && name !== head).map(waysOf);
  const seen = new Set(layers.filter((ways) => ways.length === 1).flat());
  return (target) => {
    const [ways, { name, start }] = [waysOf(target), target];
    if (ways.length === 1 || name === head) return ways[0];
    // A quantizer makes a linear layer of a Conv1D.
    if (start.storedType) return false;
    if (isConv1D(config, name)) return true;
    if (architecture?.storedName) return false;
    if (seen.size === 1) return seen.has(true);
    if (seen.size > 1) refuse(`"${name}" is square, and the other layers do not agree on which way round it is`);
    if (name.endsWith('.c_proj.weight') && targets.some((other) => other.name === head))
      refuse(`"${name}" is square, and neither the base's config nor the adapter says which way round it is`);
    return adapter.config.fan_in_fan_out === true;
  };
}
