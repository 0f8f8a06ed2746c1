// The step that merges an adapter into the weights.
import type { Step, Weight } from '../../convert/weight';
import type { Metadata } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { inputsOf, type MergedWeight } from '../../models/lora/merged-weight';
import { FLOAT_TYPES } from '../../models/recipes/cast';
import type { Recipe } from '../../models/recipes/recipe';
import type { Adapted } from '../lora/adapter';
import { baseNote } from '../lora/base-note';
import { mergeOf } from '../lora/merge';
import type { Entry } from '../open/entry';
import type { Sources } from '../scheduler/sources';
import { choosesTensors, type ConvertRequest } from './options';

/** `settings` are what the config must say afterwards. Throws if the adapter does not fit the base. */
export async function adapterStep(
  { base, adapter }: Adapted,
  sources: Sources,
  request: ConvertRequest,
  root: string | undefined,
): Promise<{ step: Step; settings: Metadata }> {
  const { weights: changed, entries, dropped, prefix, settings } = await mergeOf(base, adapter, root);
  if (!request.dequantize && [...changed.keys()].some((name) => entries.get(name)?.recipe))
    fail(
      'bad-option',
      `${base.found.name} is quantized. Dequantize it, so that the adapter can be added to its values.`,
    );
  const byTensor = new Map([...base.weights, ...adapter.entries].map((entry) => [entry.tensor, entry]));
  const recipeOf = (tensor: Tensor): Recipe => sources.recipeOf(byTensor.get(tensor) as Entry);
  const fullName = (name: string): string =>
    entries.get(name)?.tensor.name ?? (root === undefined ? name : `${root}.${name}`);
  const byName = new Map([...changed].map(([name, change]) => [fullName(name), change]));
  const takesAll = !choosesTensors(request);

  const step: Step = (weights, notes) => {
    const merged = (name: string, change: MergedWeight, defect?: string): Weight => {
      const { before, start, update, columns } = change;
      notes.add('change', whatHappens(change), name);
      const writeAs = FLOAT_TYPES.find((type) => type === (before ?? start).dtype);
      const known = byTensor.get(start)?.summary;
      if (columns !== undefined)
        return {
          name,
          recipe: { kind: 'resize', columns, inputs: [recipeOf(start)] },
          defect,
          summary: known,
          writeAs,
        };
      if (!update) return { name, recipe: recipeOf(start), defect, summary: known, writeAs };
      const { scale, transposed } = update;
      const recipe: Recipe = { kind: 'add-adapter', scale, transposed, inputs: inputsOf(start, update).map(recipeOf) };
      // An update barely moves the largest values, so they still predict an overflow. The smallest predict nothing.
      const summary = known?.spread ? { ...known, spread: { ...known.spread, smallest: undefined } } : known;
      return { name, recipe, defect, summary, writeAs };
    };
    const unused = new Set(takesAll ? dropped.map(fullName) : []);
    for (const name of unused) notes.add('change', "Left out, as the adapter's classifier takes its place.", name);
    const result = weights
      .filter(({ name }) => !unused.has(name))
      .map((weight) => {
        const change = byName.get(weight.name);
        return change ? merged(weight.name, change, weight.defect) : weight;
      });
    if (takesAll && prefix && root === undefined) {
      notes.add('change', `The base's names get the prefix "${prefix}", which a model with a head needs.`);
      for (const [at, weight] of result.entries()) result[at] = { ...weight, name: prefix + weight.name };
    }
    for (const [name, change] of takesAll ? changed : [])
      if (!entries.has(name)) result.push(merged(fullName(name), change));

    const about = baseNote(base, adapter);
    if (about) notes.add(about.kind, about.message);
    for (const { tensor, summary } of adapter.entries) {
      const { nan = 0, posInf = 0, negInf = 0 } = summary?.stats ?? {};
      if (nan + posInf + negInf > 0)
        notes.add('loss', 'The adapter has NaN or Inf, which spreads into the merged weights.', tensor.name);
    }
    return result;
  };
  return { step, settings };
}

function whatHappens({ before, start, update, columns }: MergedWeight): string {
  if (!before) return 'Added from the adapter, as a part of its classifier.';
  if (columns !== undefined) return 'Resized to the new vocabulary, with zeros for any added tokens.';
  if (!update)
    return before === start
      ? 'No longer tied, and written with the values that it shared.'
      : "Replaced by the adapter's.";
  const added = update.magnitude ? "DoRA's update and lengths are applied" : "The adapter's update is added";
  return `${added}${before === start ? '' : ' to its own copy of the weight'}, as float32.`;
}

/** For a target that has no config in which to say these. */
export function settingNotes(settings: Metadata): Note[] {
  return Object.entries(settings).map(([key, value]) => ({
    kind: 'warning',
    message: `The model needs "${key}": ${JSON.stringify(value)} in its config.json. A Hugging Face folder gets that.`,
    remedy: { label: 'Write a Hugging Face folder', options: { to: 'huggingface' } },
  }));
}
