// What merging an adapter does to the tensors that are written.
import { Notes } from '../../convert/notes';
import type { SourceTensor } from '../../convert/plan';
import { FLOAT_TYPES } from '../../convert/request';
import type { Metadata } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { MergedWeight } from '../../models/lora/merge';
import { mergedTensor } from '../../models/lora/merged-tensor';
import { mergeOf } from '../lora/merge';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { CHOICE_OPTIONS, isGiven, type ConvertRequest } from './options';
import { sourceTensor } from './source-tensors';

const ORDER_OPTIONS: string[] = ['sort', 'descending'];

export interface Merging {
  /** One for each entry, and then those that the base lacks. */
  tensors: SourceTensor[];
  notes: Note[];
  /** What the config must say afterwards. */
  settings: Metadata;
}

export async function mergeInto(
  base: OpenCheckpoint,
  chosen: readonly Entry[],
  adapter: OpenCheckpoint,
  request: ConvertRequest,
  root: string | undefined,
): Promise<Merging> {
  const { weights, entries, settings } = await mergeOf(base, adapter, root);
  const notes = new Notes();
  const byEntry = new Map([...weights].map(([name, weight]) => [entries.get(name), weight]));
  if (!request.dequantize && [...byEntry.keys()].some((entry) => entry?.recipe))
    fail(
      'bad-option',
      `${base.found.name} is quantized. Dequantize it, so that the adapter can be added to its values.`,
    );
  const summaries = new Map([...base.weights, ...adapter.entries].map(({ tensor, summary }) => [tensor, summary]));
  const merged = (name: string, weight: MergedWeight, defect?: string): SourceTensor => {
    const { before, start } = weight;
    notes.add(before ? 'change' : 'warning', whatHappens(weight), name);
    const like = before?.dtype ?? start.dtype;
    // An update moves the largest values little, so the start's figures still tell of an overflow. Not so the smallest.
    const known = summaries.get(start);
    const summary =
      known?.spread && weight.update ? { ...known, spread: { ...known.spread, smallest: undefined } } : known;
    return { tensor: mergedTensor(name, weight), defect, summary, keptAs: FLOAT_TYPES.find((type) => type === like) };
  };

  const tensors = chosen.map((entry) => {
    const [source, weight] = [sourceTensor(entry), byEntry.get(entry)];
    return weight ? merged(entry.tensor.name, weight, source.defect) : source;
  });
  const takesAll = !CHOICE_OPTIONS.some(({ name }) => !ORDER_OPTIONS.includes(name) && isGiven(request[name]));
  for (const [name, weight] of takesAll ? weights : [])
    if (!entries.has(name)) tensors.push(merged(root === undefined ? name : `${root}.${name}`, weight));

  for (const { tensor, summary } of adapter.entries) {
    const { nan = 0, posInf = 0, negInf = 0 } = summary?.stats ?? {};
    if (nan + posInf + negInf > 0)
      notes.add('loss', 'The adapter has NaN or Inf, which spreads into the merged weights.', tensor.name);
  }
  return { tensors, notes: notes.with([]), settings };
}

function whatHappens({ before, start, update }: MergedWeight): string {
  if (!before)
    return 'Added from the adapter. The base has no such tensor, so its config may name another architecture.';
  if (!update)
    return before === start
      ? 'The head is untied from the embedding, and keeps its values.'
      : "Replaced by the adapter's.";
  const added = update.magnitude ? "DoRA's update and lengths are applied" : "The adapter's update is added";
  return `${added}${before === start ? '' : ' to its own copy of the weight'}, as float32.`;
}

/** For a target that has no config in which to say these. */
export function settingNotes(settings: Metadata): Note[] {
  return Object.entries(settings).map(([key, value]) => ({
    kind: 'warning',
    message: `The merged model needs "${key}": ${JSON.stringify(value)} in its config.json. A Hugging Face folder gets that.`,
    remedy: { label: 'Write a Hugging Face folder', options: { to: 'huggingface' } },
  }));
}
