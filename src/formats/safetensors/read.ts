import { onlyFile, quoted, type PythonLoader } from '../python-loader';
import { entryTensor, readHeader, type Header } from '../safetensors-header';
import { findSharded } from '../../codecs/shards/find';
import type { ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import type { Checkpoint } from '../../core/model/checkpoint';
import { counted } from '../../core/text/humanize';
import { error, warning, type Problem } from '../../core/model/problem';
import type { Candidate } from '../format';
import { findRankSets, isRankFile, withPiecesPlaced } from './ranks';

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const format = { ownsName: (name: string): boolean => /\.safetensors$/i.test(name), open };
  const others = matches.filter((source) => !isRankFile(source));
  return [...findRankSets(matches, files, open), ...(await findSharded(others, files, format))];
}

async function open(source: ByteSource): Promise<Checkpoint> {
  const header = await readHeader(source);
  const { dataStart, entries, metadata } = header;
  const { path, size } = source;
  const stored: Checkpoint = {
    files: [
      {
        path,
        size,
        role: 'tensors',
        rest: 'unused',
        regions: [{ kind: 'header', label: 'header', offset: 0, length: dataStart }],
      },
    ],
    tensors: entries.map((entry) => entryTensor(source, dataStart, entry)),
    metadata,
    problems: tilingProblems(source, header),
  };
  return withPiecesPlaced(stored, path);
}

/** The library demands that the tensors fill the rest of the file exactly. */
function tilingProblems({ path: file, size }: ByteSource, { dataStart, entries }: Header): Problem[] {
  const problems: Problem[] = [];
  let reached = { name: '', end: 0 };
  let unused = 0;
  for (const entry of entries.filter(({ begin, end }) => end > begin).sort((a, b) => a.begin - b.begin)) {
    if (entry.begin < reached.end && problems.length === 0) {
      const message = `${file} is damaged: "${reached.name}" and "${entry.name}" claim the same bytes, so one of them may show the other's values.`;
      problems.push(error('overlap', message, { file, tensor: entry.name, offset: dataStart + entry.begin }));
    }
    unused += Math.max(0, entry.begin - reached.end);
    if (entry.end > reached.end) reached = entry;
  }
  unused += Math.max(0, size - dataStart - reached.end);
  if (unused > 0) {
    const message = `${file} has ${counted(unused, 'byte')} outside every tensor, so the safetensors library will refuse it. Converting it gives a clean copy.`;
    problems.push(warning('corrupt', message, { file }));
  }
  return problems;
}

export const python: PythonLoader = (tensor) =>
  onlyFile(tensor) &&
  `from safetensors import safe_open

with safe_open(${onlyFile(tensor)}, "pt") as file:
    tensor = file.get_tensor(${quoted(tensor.name)})`;
