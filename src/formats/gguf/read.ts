// GGUF models: one file, or parts that are each a complete file.
import { findShard, isProblem, openShards, sourcesOf, type Shard } from '../../codecs/shards/shard';
import type { ByteSource } from '../../core/io/byte-source';
import { groupBy, indices } from '../../core/collections';
import type { FileFinder } from '../../core/io/file-set';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Metadata } from '../../core/model/metadata';
import { baseName, withoutCopyMark } from '../../core/io/paths';
import { counted } from '../../core/text/humanize';
import { failWith, error, warning, type Problem } from '../../core/model/problem';
import { singleFile, type Candidate } from '../format';
import { onlyFile, quoted, type PythonLoader } from '../python-loader';
import { bytePartsOf, joinedCandidate } from './byte-parts';
import { readPart } from './part';

const PART_NAME = /^(.*)-(\d{5})-of-(\d{5})\.gguf$/is;

interface Split {
  stem: string;
  count: number;
}

function splitOf({ path }: ByteSource): Split | undefined {
  const match = PART_NAME.exec(withoutCopyMark(path));
  if (!match) return undefined;
  const [number, count] = [Number(match[2]), Number(match[3])];
  return number >= 1 && number <= count && count > 1 ? { stem: match[1], count } : undefined;
}

function partName({ stem, count }: Split, index: number): string {
  return `${stem}-${String(index + 1).padStart(5, '0')}-of-${String(count).padStart(5, '0')}.gguf`;
}

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const groups = groupBy(matches, (source) => {
    const [split, cut] = [splitOf(source), bytePartsOf(source)];
    if (cut) return `${files.keyOf(cut.name)} in ${cut.paths.length}`;
    return split ? files.keyOf(partName(split, 0)) : source;
  });
  return [...groups.values()].map((roots): Candidate => {
    const [split, cut] = [splitOf(roots[0]), bytePartsOf(roots[0])];
    if (cut) return joinedCandidate(cut, roots, files, openWhole);
    if (!split) return singleFile(roots[0], openWhole);
    const name = `${split.stem}.gguf`;
    const shards = indices(split.count).map((index) => findShard(files, partName(split, index), baseName(name)));
    return { name, roots, parts: sourcesOf(shards), open: () => openSplit(baseName(name), shards) };
  });
}

async function openWhole(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const { metadata, storedMetadata, tensors, regions, problems } = await readPart(source);
  const place = placeOf(metadata);
  if (place && place.count > 1 && tensors.length > 0 && metadata['split.tensors.count'] === tensors.length) {
    const message = `${path} is a whole model with all its ${counted(tensors.length, 'tensor')}, but it still has split.count = ${place.count} from the split model that it was made from. llama.cpp will look for other parts until that key is set to 0.`;
    problems.push(warning('index-mismatch', message, { file: path }));
  } else if (place && place.count > 1) {
    const example = partName({ stem: 'model', count: place.count }, place.index);
    const message = `${path} is only part ${place.index + 1} of ${place.count} of a split model. Give the parts their original names, such as ${example}, and open them together.`;
    problems.push(error('index-mismatch', message, { file: path }));
  }
  return {
    files: [{ path, size, role: 'model', rest: 'padding', regions }],
    tensors,
    metadata,
    storedMetadata,
    problems,
  };
}

/** Which part a file says that it is. */
function placeOf(metadata: Metadata): { index: number; count: number } | undefined {
  const [index, count] = [metadata['split.no'], metadata['split.count']];
  return typeof index === 'number' && typeof count === 'number' ? { index, count } : undefined;
}

async function openSplit(name: string, shards: Shard[]): Promise<Checkpoint> {
  const checkpoint: Checkpoint = { files: [], tensors: [], metadata: {}, problems: [] };
  const { problems } = checkpoint;
  let opened = 0;
  for (const [index, part] of (await openShards(shards, readPart)).entries()) {
    const source = shards[index].file;
    if (isProblem(source)) {
      problems.push(source);
      continue;
    }
    const file = { path: source.path, size: source.size, role: `part ${index + 1} of ${shards.length}` };
    if (isProblem(part)) {
      checkpoint.files.push({ ...file, rest: 'damage' });
      problems.unshift(part);
      continue;
    }
    const { metadata, storedMetadata, tensors, regions } = part;
    problems.push(...part.problems, ...renamedPartProblems(source.path, metadata, index, shards.length));
    if (opened++ === 0) Object.assign(checkpoint, { metadata, storedMetadata });
    for (const tensor of tensors) checkpoint.tensors.push(tensor);
    checkpoint.files.push({ ...file, rest: 'padding', regions });
  }
  if (opened === 0) failWith(problems);
  const promised = checkpoint.metadata['split.tensors.count'];
  if (opened === shards.length && typeof promised === 'number' && promised !== checkpoint.tensors.length) {
    const message = `${name} should have ${counted(promised, 'tensor')}, but its parts hold ${checkpoint.tensors.length}. They may be from different models.`;
    problems.push(error('index-mismatch', message));
  }
  return checkpoint;
}

function renamedPartProblems(file: string, metadata: Metadata, index: number, count: number): Problem[] {
  const place = placeOf(metadata);
  if (!place || (place.index === index && place.count === count)) return [];
  const message = `${file} says that it is part ${place.index + 1} of ${place.count}, which its name does not. It may be renamed, or from another model.`;
  return [error('index-mismatch', message, { file })];
}

export const python: PythonLoader = (tensor) =>
  onlyFile(tensor) &&
  `import gguf

stored = next(t for t in gguf.GGUFReader(${onlyFile(tensor)}).tensors if t.name == ${quoted(tensor.name)})
tensor = ${tensor.storedType || tensor.dtype === 'bfloat16' ? 'gguf.dequantize(stored.data, stored.tensor_type)' : 'stored.data'}`;
