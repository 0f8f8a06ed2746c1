// The library hands out these views, so that the engine's own objects stay free to change.
import { Job } from '../../core/io/job';
import { wholeBox } from '../../core/model/box';
import { fail } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import type { Catalog } from '../open/catalog';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { FileOrigin } from '../open/origin';
import { histogram, singularValues } from './analysis';
import { publicRecords } from './records';
import type { Checkpoint, Tensor } from './types';
import { readValues, streamValues } from './values';

const sources = new WeakMap<Checkpoint, { opened: OpenCheckpoint; catalog: Catalog }>();

export function sourceOf(checkpoint: Checkpoint): { opened: OpenCheckpoint; catalog: Catalog } {
  const source = sources.get(checkpoint);
  if (!source) throw new TypeError('Expected one of the checkpoints that open() gave.');
  return source;
}

export function publicCheckpoint(opened: OpenCheckpoint, catalog: Catalog): Checkpoint {
  const { found } = opened;
  const [stored, weights] = [listOf(opened, 'entries'), listOf(opened, 'weights')];
  const checkpoint: Checkpoint = {
    name: found.name,
    format: found.format.id,
    files: opened.files.map(({ path, size }) => ({ name: path, size })),
    records: (options = {}) => Job.run(options, (job) => publicRecords(opened, options, job)),
    findTokens: async (text, count = 100) => (await import('../tokens/search')).findTokens(opened, text, count),
    get tensors() {
      return stored().tensors;
    },
    get weights() {
      return weights().tensors;
    },
    get metadata() {
      return opened.metadata;
    },
    get problems() {
      return opened.problems;
    },
    tensor: (name) => stored().byName.get(name) ?? fail('unsupported', `${found.name} has no tensor named "${name}".`),
    weight: (name) => weights().byName.get(name) ?? fail('unsupported', `${found.name} has no weight named "${name}".`),
  };
  sources.set(checkpoint, { opened, catalog });
  return checkpoint;
}

/** A walk through records can add tensors. */
function listOf(
  opened: OpenCheckpoint,
  which: 'entries' | 'weights',
): () => { tensors: Tensor[]; byName: Map<string, Tensor> } {
  let list = { tensors: [] as Tensor[], byName: new Map<string, Tensor>() };
  return () => {
    if (list.tensors.length === opened[which].length) return list;
    const tensors = opened[which].map((entry) => publicTensor(entry, opened.origin));
    return (list = { tensors, byName: new Map(tensors.map((tensor) => [tensor.name, tensor])) });
  };
}

function publicTensor(entry: Entry, origin: FileOrigin): Tensor {
  const { name, shape } = entry.tensor;
  return {
    name,
    dtype: typeName(entry.tensor),
    shape,
    read: (box = wholeBox(shape), options = {}) => Job.run(options, (job) => readValues(entry, origin, box, job)),
    stream: (box = wholeBox(shape), options = {}) => streamValues(entry, origin, box, options.signal),
    histogram: (options = {}) => Job.run(options, (job) => histogram(entry, origin, options, job)),
    singularValues: (box = wholeBox(shape), options = {}) =>
      Job.run(options, (job) => singularValues(entry, origin, box, job)),
  };
}
