// The weights that Transformers would have, among the tensors of a training layout.
import type { ByteSource } from '../../core/io/byte-source';
import { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { sameShape, shapeText } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import { describeArchitecture } from '../../models/architectures/describe';
import { Settings } from '../../models/architectures/settings';
import { VERL_RANKS } from '../../models/folder';
import { trainingLayoutOf } from '../../models/layouts/detect';
import { EMBEDDING, HEAD, LAYOUT_CLASSES, type TrainingLayout } from '../../models/layouts/layout';
import { compareEntries } from '../compare/compare-entries';
import { DerivedEntry } from '../open/derived-entry';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';

/** The dialog plans anew at every keystroke. */
const layouts = new WeakMap<OpenCheckpoint, Promise<TrainingLayout | undefined>>();
const sameAsEmbedding = new WeakMap<Entry, boolean>();

/** Where its side files lie. A distributed checkpoint is a folder itself, and ranks may each have one. */
export function sideFileFolder({ found }: OpenCheckpoint): string {
  return folderOf(found.roots[0].path).replace(/(?<=^|\/)mp_rank_[\d_]+\/$/, '');
}

export function layoutOf(checkpoint: OpenCheckpoint): Promise<TrainingLayout | undefined> {
  const { origin, folder, metadata, entries } = checkpoint;
  // A model with code of its own may use such names for something else.
  if (folder.config && !LAYOUT_CLASSES[new Settings(folder.config).text('model_type')])
    return Promise.resolve(undefined);
  const contents = { tensors: entries.map(({ tensor }) => tensor), metadata };
  const beside = (name: string): ByteSource | undefined =>
    origin.fileSet.finder().find(sideFileFolder(checkpoint) + name);
  const layout = layouts.get(checkpoint) ?? withFiles([origin], () => trainingLayoutOf(contents, beside));
  layouts.set(checkpoint, layout);
  return layout;
}

export interface LayoutWeights {
  weights: Entry[];
  /** Stored tensors that only training needs. */
  dropped: Entry[];
  /** Stored tensors that Transformers has no place for. */
  unplaced: Entry[];
}

export function layoutWeights(
  { entries, scans }: OpenCheckpoint,
  layout: TrainingLayout,
  config: Metadata,
): LayoutWeights {
  const settings = new Settings(config);
  const found: LayoutWeights = { weights: [], dropped: [], unplaced: [] };
  for (const entry of entries) {
    const parts = entry.tensor.dtype === 'opaque' ? undefined : layout.partsOf(entry.tensor, settings);
    if (!parts) found.unplaced.push(entry);
    else if (parts.length === 0) found.dropped.push(entry);
    for (const { name, operations } of parts ?? [])
      found.weights.push(new DerivedEntry(entry, name, operations, scans));
  }
  return found;
}

/** A sentence about the first weight that the config does not describe as it is. */
export async function firstMismatch(weights: Entry[], config: Metadata): Promise<string | undefined> {
  const architecture = await describeArchitecture(config, {}, []);
  if (architecture.depth === 'none') return architecture.reason;
  const shapes = new Map(architecture.tensors().map(({ name, shape }) => [name, shape]));
  for (const { name, shape } of weights.map(({ tensor }) => tensor)) {
    const wanted = shapes.get(name);
    if (!wanted) return `A ${architecture.title} model of that config has no "${name}".`;
    if (!sameShape(shape, wanted))
      return `"${name}" is ${shapeText(shape)}, and that config needs ${shapeText(wanted)}.`;
  }
  return undefined;
}

/** Its names are Transformers' already. */
export function isVerl({ found }: OpenCheckpoint): boolean {
  return VERL_RANKS.test(found.name);
}

/** Trainers store a tied head too, and Transformers does not. Undefined if there is no such head. */
export async function storedTiedHead(
  { origin }: OpenCheckpoint,
  weights: Entry[],
  config: Metadata,
): Promise<{ head: Entry; isCopy: boolean } | undefined> {
  const [head, embedding] = [HEAD, EMBEDDING].map((name) => weights.find(({ tensor }) => tensor.name === name));
  if (config.tie_word_embeddings !== true || !head || !embedding || ![head, embedding].every(isWhole)) return undefined;
  if (!sameAsEmbedding.has(head.stored) && sameShape(head.tensor.shape, embedding.tensor.shape)) {
    const { likeness } = await withFiles([origin], () => compareEntries(embedding, head, new Job()));
    sameAsEmbedding.set(head.stored, likeness !== 'different');
  }
  return { head, isCopy: sameAsEmbedding.get(head.stored) === true };
}
