// The library hands out these views, so that the engine's own objects stay free to change.
import { Job } from '../../core/io/job';
import { wholeBox } from '../../core/model/box';
import { fail } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import type { Catalog } from '../open/catalog';
import type { Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import type { FileOrigin } from '../open/origin';
import type { Checkpoint, Tensor } from './types';
import { readValues, streamValues } from './values';

const sources = new WeakMap<Checkpoint, { inspection: Inspection; catalog: Catalog }>();

export function sourceOf(checkpoint: Checkpoint): { inspection: Inspection; catalog: Catalog } {
  const source = sources.get(checkpoint);
  if (!source) throw new TypeError('Expected one of the checkpoints that open() gave.');
  return source;
}

export function publicCheckpoint(inspection: Inspection, catalog: Catalog): Checkpoint {
  const { found } = inspection;
  const [stored, weights] = [listOf(inspection, 'entries'), listOf(inspection, 'weights')];
  const checkpoint: Checkpoint = {
    name: found.name,
    format: found.format.id,
    files: inspection.files.map(({ path, size }) => ({ name: path, size })),
    get tensors() {
      return stored().tensors;
    },
    get weights() {
      return weights().tensors;
    },
    get metadata() {
      return inspection.metadata;
    },
    get problems() {
      return inspection.problems;
    },
    tensor: (name) => stored().byName.get(name) ?? fail('unsupported', `${found.name} has no tensor named "${name}".`),
    weight: (name) => weights().byName.get(name) ?? fail('unsupported', `${found.name} has no weight named "${name}".`),
  };
  sources.set(checkpoint, { inspection, catalog });
  return checkpoint;
}

/** A walk through records can add tensors. */
function listOf(
  inspection: Inspection,
  which: 'entries' | 'weights',
): () => { tensors: Tensor[]; byName: Map<string, Tensor> } {
  let list = { tensors: [] as Tensor[], byName: new Map<string, Tensor>() };
  return () => {
    if (list.tensors.length === inspection[which].length) return list;
    const tensors = inspection[which].map((entry) => publicTensor(entry, inspection.origin));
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
  };
}
