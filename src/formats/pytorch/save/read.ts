// The files of torch.save and torch.jit.save. https://github.com/pytorch/pytorch/blob/main/torch/serialization.py
import { unclaimedBytes } from '../../../codecs/unclaimed';
import { findSharded } from '../../../codecs/shards/find';
import { onlyFile, quoted, type PythonLoader } from '../../python-loader';
import { isTorchArchive, readArchive } from '../archive';
import { readZip } from '../../../containers/zip/read';
import { isZip, visibleZipNames } from '../../../containers/zip/probe';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { isAbort, ProblemError } from '../../../core/model/problem';
import type { Candidate } from '../../format';
import { salvageArchive } from './cut-zip';
import { findDTensorRanks } from './dtensor-ranks';
import { refuseJoinedZips } from './joined-zips';
import { openLegacy } from './legacy';
import { findMegatronRanks } from './megatron-ranks';
import { findMetaRanks } from './meta-ranks';
import { isLoosePickle } from './probe';
import { findUnzipped } from './unzipped';
import { openZipped } from './zipped';

const HEAD_BYTES = 512;
const EXTENSION = /\.(bin|pt|pth|ckpt)$/i;
/** What PyTorch's own zips begin with. */
const FIRST_MEMBER = /^[^/]+\/(data\.pkl|data\/\d+|code\/__torch__.*|version)$/;

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const own: ByteSource[] = [];
  const unzipped: Candidate[] = [];
  for (const source of matches) {
    const head = await readUpTo(source, 0, HEAD_BYTES);
    if (isLoosePickle({ path: source.path, head })) unzipped.push(...(await findUnzipped(source, files)));
    else if (!(await isOtherZip(source, head))) own.push(source);
  }
  const format = { ownsName: (name: string): boolean => EXTENSION.test(name), open };
  const joins = [
    ...(await findDTensorRanks(own, files)),
    ...(await findMegatronRanks(own, files, open)),
    ...(await findMetaRanks(own, files, open)),
  ];
  return [...unzipped, ...joins, ...(await findSharded(own, files, format))];
}

async function isOtherZip(source: ByteSource, head: Uint8Array): Promise<boolean> {
  if (!isZip(head)) return false;
  const [first = ''] = visibleZipNames({ head, tail: new Uint8Array(0) });
  if (first.endsWith('.npy')) return true;
  if (FIRST_MEMBER.test(first) && first.endsWith('/data.pkl')) return false;
  try {
    return !isTorchArchive(await readZip(source));
  } catch (thrown) {
    if (isAbort(thrown)) throw thrown;
    // Opening it will say what is wrong.
    return !FIRST_MEMBER.test(first) && !EXTENSION.test(source.path);
  }
}

async function open(source: ByteSource): Promise<Checkpoint> {
  if (!isZip(await readUpTo(source, 0, 4))) return openLegacy(source);
  await refuseJoinedZips(source);
  const archive = await readArchive(source).catch(async (thrown: unknown) => {
    const isCut = thrown instanceof ProblemError && thrown.problem.code === 'truncated';
    const salvaged = isCut && (await salvageArchive(source));
    if (!salvaged) throw thrown;
    return salvaged;
  });
  const openArchive = archive.members.has('data.pkl') ? openZipped : (await import('./exported')).openExported;
  const checkpoint = await openArchive(source, archive);
  const unclaimed = archive.extent ? await unclaimedBytes(source, [archive.extent]) : [];
  return { ...checkpoint, problems: [...checkpoint.problems, ...unclaimed] };
}

export const python: PythonLoader = (tensor) =>
  onlyFile(tensor) &&
  `import torch

def leaves(node, path=()):
    if isinstance(node, (dict, list, tuple)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*path, str(key)))
    else:
        yield ".".join(path), node

saved = torch.load(${onlyFile(tensor)}, map_location="cpu", weights_only=True)
tensor = saved if torch.is_tensor(saved) else dict(leaves(saved))[${quoted(tensor.name)}]${tensor.storedAs === 'sparse' ? '\ntensor = tensor.to_dense()' : ''}`;
