// What Megatron adds to a distributed checkpoint.
// https://github.com/NVIDIA/Megatron-LM/tree/main/megatron/core/dist_checkpointing
import { metadataOf } from '../../../codecs/pickle/contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import { isJsonObject } from '../../../codecs/text/json';
import { groupBy } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Shape } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { toProblem } from '../../../core/model/problem';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { readArchive, readPickle } from '../archive';
import { contentsOf } from '../contents';
import type { ValueItem } from './metadata';

const COMMON = 'common.pt';
/** From release 0.19, it has what `common.pt` had. */
const COMMON_STATE = 'common_state/shard_0_1';
/** A name with no layer's number after `layers`. */
const STACKED = /^((?:.*\.)?decoder\.layers\.)(?!\d+\.)(.+)$/;

export function isMegatron(names: { name: string }[]): boolean {
  return names.some(({ name }) => /decoder\.layers\..*\.linear_(qkv|fc1)\./.test(name));
}

/** Megatron marks its folder with a metadata.json. */
export function megatronParts(folder: string, files: FileFinder): ByteSource[] {
  const common = files.find(`${folder}metadata.json`) && files.find(folder + COMMON);
  return common ? [common] : [];
}

/** There are several for each layer or rank, and they say nothing to a reader. */
export function isRuntimeState({ name }: ValueItem): boolean {
  return /(\._extra_state|^rng_state|^rerun_state_machine_state)\/shard_/.test(name);
}

/** With a tensor for each layer, as the model has them, and with the run's `args`. */
export async function asMegatron(checkpoint: Checkpoint, folder: string, files: FileFinder): Promise<Checkpoint> {
  const { [COMMON_STATE]: state, ...own } = checkpoint.metadata;
  const unstacked = { ...checkpoint, tensors: checkpoint.tensors.flatMap(layersOf) };
  if (Array.isArray(state) && isJsonObject(state[0])) return { ...unstacked, metadata: { ...state[0], ...own } };
  if (COMMON_STATE in checkpoint.metadata) return unstacked;
  const path = folder + COMMON;
  const common = files.find(path);
  if (!common)
    return { ...unstacked, problems: [...checkpoint.problems, files.whyAbsent(path, "Megatron's checkpoint")] };
  unstacked.files = [...checkpoint.files, { path, size: common.size, role: 'settings', rest: 'header' }];
  try {
    const { value, globals } = await readPickle(await readArchive(common), 'data.pkl');
    const metadata = { ...metadataOf(contentsOf(value, path)), ...own };
    return { ...unstacked, metadata, problems: [...checkpoint.problems, ...globalsReport(globals, path).problems] };
  } catch (thrown) {
    return { ...unstacked, problems: [...checkpoint.problems, toProblem(thrown, path)] };
  }
}

/** Megatron stacks the layers along the first axis, and writes each as chunks of its own. */
function layersOf(tensor: Tensor): Tensor[] {
  const [, prefix, rest] = (STACKED.exec(tensor.name) ?? []) as (string | undefined)[];
  const byLayer = groupBy(tensor.slices, ({ start }) => start[0]);
  const isStacked = byLayer.size === tensor.shape[0] && tensor.slices.every(({ size }) => size[0] === 1);
  if (prefix === undefined || !isStacked || tensor.dtype === 'opaque') return [tensor];
  return [...byLayer]
    .sort(([a], [b]) => a - b)
    .map(([layer, slices]) => ({
      ...tensor,
      name: `${prefix}${layer}.${rest}`,
      shape: tensor.shape.slice(1),
      slices: slices.map(withoutFirstAxis),
      storedAs: 'stacked',
    }));
}

function withoutFirstAxis(slice: Slice): Slice {
  const rest = (axes: Shape): Shape => axes.slice(1);
  return {
    ...slice,
    start: rest(slice.start),
    size: rest(slice.size),
    replicas: slice.replicas?.map(withoutFirstAxis),
    async open() {
      const data = await slice.open();
      return { ...data, strides: data.strides && rest(data.strides) };
    },
  };
}
