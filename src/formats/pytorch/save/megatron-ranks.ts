// Megatron's older checkpoints: a torch.save for each rank, in `mp_rank_TT[_PPP][_EEE]/model_optim_rng.pt`.
// https://github.com/NVIDIA/Megatron-LM/blob/main/megatron/training/checkpointing.py
import { firstThatOpens, isProblem, type Shard } from '../../../codecs/shards/shard';
import { isJsonObject } from '../../../codecs/text/json';
import { groupBy, indices, sumOf } from '../../../core/collections';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf } from '../../../core/io/paths';
import { volume } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { limit } from '../../../core/model/limits';
import type { Metadata } from '../../../core/model/metadata';
import type { Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import type { Candidate } from '../../format';
import { isLatestIteration } from '../megatron-tracker';
import { findRanks, joinedCandidates, openRanks } from './ranks';
import { joinPieces, type Piece, type OpenFile, type Split } from './tensor-parallel';

const FILE = 'model_optim_rng.pt';
const RANK_PATH = /^(.*\/|)mp_rank_\d\d(?:_\d{3}){0,2}\/model_optim_rng\.pt$/;
/** With a virtual pipeline, a rank has `model0`, `model1` and so on. */
const IN_MODEL = /^model(\d*)\.(.+)$/;
const LAYER = /(?<=^(?:model\.)?decoder\.layers\.)\d+/;
const EXPERT = /(?<=\.experts\.linear_fc\d\.(?:weight|bias))\d+$|(?<=\.local_experts\.)\d+/;

/** How many ways each kind of parallelism cuts the model. */
interface Degrees {
  tensor: number;
  pipeline: number;
  expert: number;
  /** Into how many pieces one expert is cut. */
  expertTensor: number;
  layers: number;
  experts: number;
}

interface Coordinates {
  tensor: number;
  stage: number;
  expert: number;
}

export async function findMegatronRanks(
  sources: ByteSource[],
  files: FileFinder,
  open: OpenFile,
): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const [folder, members] of groupBy(sources, ({ path }) => RANK_PATH.exec(path)?.[1])) {
    if (folder === undefined) continue;
    const args = (await firstThatOpens(members, open))?.metadata.args;
    if (!isJsonObject(args)) continue;
    const degrees = degreesIn(args);
    const count = degrees.tensor * degrees.pipeline * degrees.expert;
    if (count < 2 || count > limit('shards')) continue;
    const name = `${folder}mp_rank_*/${FILE}`;
    const paths = rankPaths(args).map((path) => folder + path);
    const ranks = findRanks(name, paths, files);
    for (const candidate of joinedCandidates(name, ranks, () => join(name, ranks, degrees, open)))
      found.push({ ...candidate, current: await isLatestIteration(folder, files) });
  }
  return found;
}

/** The files that a run with these settings saves. */
export function rankPaths(args: Metadata): string[] {
  const degrees = degreesIn(args);
  return coordinatesOf(degrees).map((one) => pathOf(one, degrees));
}

function degreesIn(args: Metadata): Degrees {
  const count = (key: string, otherwise = 1): number => {
    const value = args[key];
    return typeof value === 'number' && Number.isInteger(value) && value > 0 ? value : otherwise;
  };
  const tensor = count('tensor_model_parallel_size');
  return {
    tensor,
    pipeline: count('pipeline_model_parallel_size'),
    expert: count('expert_model_parallel_size'),
    expertTensor: count('expert_tensor_parallel_size', tensor),
    layers: count('num_layers', 0),
    experts: count('num_experts', 0),
  };
}

/**
 * Megatron numbers a stage's processes once for the dense layers and once for the experts, and only the first copy of each
 * saves. So where experts are cut into fewer pieces than the rest, most pairs of the two ranks have no file.
 */
function coordinatesOf({ tensor, pipeline, expert, expertTensor }: Degrees): Coordinates[] {
  const pieces = Math.min(expertTensor, tensor);
  return indices(pipeline).flatMap((stage) =>
    indices(Math.max(tensor, pieces * expert)).map((rank) => ({
      tensor: rank % tensor,
      stage,
      expert: Math.floor(rank / pieces) % expert,
    })),
  );
}

function pathOf({ tensor, stage, expert }: Coordinates, degrees: Degrees): string {
  const part = (index: number, degree: number): string => (degree > 1 ? `_${String(index).padStart(3, '0')}` : '');
  const ending = part(stage, degrees.pipeline) + part(expert, degrees.expert);
  return `mp_rank_${String(tensor).padStart(2, '0')}${ending}/${FILE}`;
}

function splitOf(name: string): Split {
  if (/(word_embeddings|output_layer|linear_qkv|linear_fc1)\.(weight|bias)\d*$/.test(name)) return 0;
  if (/(linear_proj|linear_fc2)\.weight\d*$/.test(name)) return 1;
  return /norm|\.router\.|position_embeddings|(linear_proj|linear_fc2)\.bias\d*$/.test(name) ? 'copied' : 'unknown';
}

/** Every stage numbers its layers from 0. Gives the model's number of each stage's first layer. */
function firstLayers(stages: Map<string, number>, { pipeline, layers }: Degrees): Map<string, number> {
  const chunks = new Set([...stages.keys()].map((key) => key.split(' ')[0]));
  const inOrder = [...chunks]
    .sort((a, b) => Number(a) - Number(b))
    .flatMap((chunk) => indices(pipeline).map((stage) => `${chunk} ${stage}`));
  // Stages whose files are all missing share the layers that are left.
  const each = Math.max(0, layers - sumOf(stages.values(), (count) => count)) / (inOrder.length - stages.size);
  let next = 0;
  return new Map(
    inOrder.map((key) => {
      const first = next;
      next += stages.get(key) ?? Math.round(each);
      return [key, first];
    }),
  );
}

async function join(set: string, ranks: Shard[], degrees: Degrees, open: OpenFile): Promise<Checkpoint> {
  const { opened, stored, listing } = await openRanks(ranks, open);
  const coordinates = coordinatesOf(degrees);
  const isWeight = ({ name }: Tensor): boolean => IN_MODEL.test(name) && !name.includes('_extra_state');
  const weights = stored
    .filter(({ tensor }) => isWeight(tensor))
    .map(({ rank, tensor }) => {
      const [, chunk, name = ''] = IN_MODEL.exec(tensor.name) ?? [];
      return { rank, tensor, name, stage: `${chunk} ${coordinates[rank].stage}` };
    });
  // What is no weight is each rank's own. Most `_extra_state`s are empty.
  const states = stored
    .filter(({ tensor }) => !isWeight(tensor) && volume(tensor.shape) > 0)
    .map(({ rank, tensor }): Tensor => {
      const name = `${baseName(folderOf(ranks[rank].path).slice(0, -1))}/${tensor.name}`;
      return { ...tensor, name, role: 'optimizer', tiedTo: undefined };
    });
  const layerCounts = new Map<string, number>();
  for (const { stage, name } of weights)
    layerCounts.set(stage, Math.max(layerCounts.get(stage) ?? 0, Number(LAYER.exec(name)?.[0] ?? -1) + 1));
  const firsts = firstLayers(layerCounts, degrees);

  const partsOf = (name: string): number => (EXPERT.test(name) ? degrees.expertTensor : degrees.tensor);
  const pieces = weights.map(({ rank, tensor, name, stage }): Piece & { name: string } => ({
    rank,
    tensor,
    part: coordinates[rank].tensor % partsOf(name),
    name: `model.${name}`
      .replace(LAYER, (layer) => String(Number(layer) + (firsts.get(stage) ?? 0)))
      .replace(EXPERT, (expert) =>
        String(Number(expert) + (coordinates[rank].expert * degrees.experts) / degrees.expert),
      ),
  }));
  const tensors = Array.from(
    groupBy(pieces, ({ name }) => name),
    ([name, own]) => {
      const { stage, expert } = coordinates[own[0].rank];
      const absent = (part: number): Problem | undefined =>
        opened
          .filter(
            (_, at) =>
              coordinates[at].stage === stage &&
              coordinates[at].tensor % partsOf(name) === part &&
              (coordinates[at].expert === expert || !EXPERT.test(name)),
          )
          .find(isProblem);
      return joinPieces(name, own, splitOf(name), { parts: partsOf(name), set, absent });
    },
  );
  return { ...listing, tensors: [...tensors, ...states] };
}
