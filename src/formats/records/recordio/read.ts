import { encodingProblem } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import { mapConcurrently } from '../../../core/io/concurrently';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { withoutExtension } from '../../../core/io/paths';
import type { Problem } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { quoted, type PythonLoader } from '../../python-loader';
import { Dataset } from '../dataset';
import { problemsOfSet, shardSets, type ShardSet } from '../shard-sets';
import { guessPayload } from './payloads/guess-payload';
import { joinShardTensors } from './payloads/shard-tensors';
import { RecordFile, type Companions } from './record-file';

interface ShardFiles {
  source: ByteSource;
  companions: Companions;
  warnings: Problem[];
}

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const own = new Set(matches);
  return shardSets(matches, files).map((set) => {
    const shards = set.shards.map((source) => withCompanions(source, files));
    const parts = shards.flatMap(({ source, companions: { idx, lst } }) => [
      ...(own.has(source) ? [] : [source]),
      ...[idx, lst].flatMap((part) => (part && part !== source ? part : [])),
    ]);
    return {
      name: set.name,
      roots: set.shards.filter((shard) => own.has(shard)),
      parts,
      open: () => open(set, shards),
    };
  });
}

function withCompanions(source: ByteSource, files: FileFinder): ShardFiles {
  const warnings: Problem[] = [];
  // The shards `train.rec-00000-of-00002` and so on must not all take `train.idx`.
  const stems = /\.[^./]*(\d+[-_]of[-_]|part)\d+$/i.test(source.path) ? [] : [withoutExtension(source.path)];
  const companion = (extension: string): ByteSource | undefined => {
    const paths = new Set([source.path, ...stems].map((stem) => `${stem}.${extension}`));
    const found = [...paths].flatMap((path) => files.find(path) ?? []).at(0);
    const reasons = found ? [] : [...paths].map((path) => files.whyAbsent(path, source.path));
    const uncertain = reasons.findLast(({ code }) => code === 'ambiguous-file' || code === 'unreachable');
    if (uncertain) warnings.push({ ...uncertain, severity: 'warning' });
    return found;
  };
  return { source, companions: { idx: companion('idx'), lst: companion('lst') }, warnings };
}

/** RecordIO has no index of its own, so opening only looks at the first records. The rest comes with the walk. */
async function open(set: ShardSet, shards: ShardFiles[]): Promise<Checkpoint> {
  const { problems, unchecked } = problemsOfSet(set);
  const opened = await mapConcurrently(shards, openShard);
  const readers = opened.map(({ reader }) => reader);
  return {
    files: opened.flatMap(({ files }) => files),
    records: new Dataset(set.name, readers, (tensors) => joinShardTensors(tensors, readers)),
    tensors: [],
    metadata: {},
    problems: [...problems, ...opened.flatMap((shard) => shard.problems)],
    unchecked,
  };
}

async function openShard({
  source,
  companions,
  warnings,
}: ShardFiles): Promise<{ reader: RecordFile } & Pick<Checkpoint, 'files' | 'problems'>> {
  const problems = [...warnings];
  const ifText = async (file: ByteSource | undefined): Promise<ByteSource | undefined> => {
    const problem = file && (await encodingProblem(file));
    if (problem) problems.push({ ...problem, severity: 'warning' });
    return problem ? undefined : file;
  };
  const [idx, lst] = [await ifText(companions.idx), await ifText(companions.lst)];
  const files: CheckpointFile[] = [{ path: source.path, size: source.size, role: 'records', rest: 'records' }];
  if (idx) files.push({ path: idx.path, size: idx.size, role: 'keys and offsets', rest: 'header' });
  if (lst) files.push({ path: lst.path, size: lst.size, role: 'labels and file names', rest: 'header' });
  return { files, reader: new RecordFile(source, { idx, lst }, await guessPayload(source)), problems };
}

/** For records that are each a safetensors file, and not for SageMaker's, whose values lie all through the file. */
export const python: PythonLoader = async ({ name, shape, dtype, slices }, { roots }) => {
  if (roots.length > 1) return undefined;
  if (slices.some(({ fault, offset }) => fault || offset === 0) || / \(record \d+\)$/.test(name)) return undefined;
  const starts = slices.map(({ start }) => `[${start.join(', ')}]`);
  return `import mxnet as mx
import safetensors.torch
import torch

tensor = torch.empty([${shape.join(', ')}], dtype=torch.${dtype})
records = mx.recordio.MXRecordIO(${quoted(roots[0].path)}, "r")
parts = (safetensors.torch.load(record).get(${quoted(name)}) for record in iter(records.read, None))
for start in [${starts.join(', ')}]:
    part = next(part for part in parts if part is not None)
    tensor[tuple(slice(at, at + size) for at, size in zip(start, part.shape))] = part`;
};
