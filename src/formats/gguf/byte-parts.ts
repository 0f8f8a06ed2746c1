// One GGUF file that was cut at arbitrary bytes to fit an upload limit: `model.gguf.part1of2`, `model.gguf.part2of2`.
import { indices, sumOf } from '../../core/collections';
import { checkedSource, type ByteSource } from '../../core/io/byte-source';
import type { FileFinder } from '../../core/io/file-set';
import { withoutCopyMark } from '../../core/io/paths';
import type { Checkpoint } from '../../core/model/checkpoint';
import { failWith, error, ProblemError, toProblem, type Problem } from '../../core/model/problem';
import type { Slice } from '../../core/model/tensor';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import type { Candidate } from '../format';
import { BYTE_PART } from './names';

type Open = (source: ByteSource) => Promise<Checkpoint>;

/** `start` is its offset in the joined file. */
interface BytePart {
  source: ByteSource;
  start: number;
}

/** The name of the whole file, and the paths of all its parts. */
export function bytePartsOf({ path }: ByteSource): { name: string; paths: string[] } | undefined {
  const [, name, own, total] = BYTE_PART.exec(withoutCopyMark(path)) ?? [];
  if (!(Number(own) >= 1 && Number(own) <= Number(total))) return undefined;
  // A number from 10 on does not show whether the earlier ones have a leading zero. Uploaders give them one.
  const pathOf = (index: number): string => `${name}.part${String(index + 1).padStart(own.length, '0')}of${total}`;
  return { name, paths: indices(Number(total)).map(pathOf) };
}

export function joinedCandidate(
  { name, paths }: { name: string; paths: string[] },
  roots: ByteSource[],
  files: FileFinder,
  open: Open,
): Candidate {
  const found = paths.map((path) => files.find(path) ?? files.find(path.replace(/(?<=\.part)0+(?=\d+of\d+$)/, '')));
  const absent = paths.flatMap((path, index) => (found[index] ? [] : files.whyAbsent(path, name)));
  const parts = found.filter((part) => part !== undefined);
  // The size of an absent part is unknown, so no later one can be placed.
  const leading = absent.length > 0 ? parts.slice(0, found.indexOf(undefined)) : parts;
  return {
    name,
    roots,
    parts,
    async open() {
      const checkpoint = await openJoined(name, leading, absent, open);
      const [{ regions }] = checkpoint.files;
      return {
        ...checkpoint,
        files: parts.map((part) => ({
          path: part.path,
          size: part.size,
          role: `part ${found.indexOf(part) + 1} of ${paths.length}`,
          rest: 'padding',
          regions:
            part === found[0] ? regions?.map((own) => ({ ...own, length: Math.min(own.length, part.size) })) : [],
        })),
      };
    },
  };
}

async function openJoined(name: string, parts: ByteSource[], absent: Problem[], open: Open): Promise<Checkpoint> {
  if (parts.length === 0) failWith(absent);
  const placed = parts.map((source, index) => ({ source, start: sumOf(parts.slice(0, index), ({ size }) => size) }));
  const joined = joinedSource(name, placed);
  const checkpoint = await open(joined).catch((thrown: unknown) => {
    const needsAbsentPart = absent.length > 0 && toProblem(thrown, name).code === 'truncated';
    throw needsAbsentPart ? new ProblemError(absent[0], absent.slice(1)) : thrown;
  });
  const isShort = checkpoint.tensors.some(({ slices }) => slices[0].fault?.code === 'truncated');
  // If one of several parts is cut short, everything after it has moved, and nothing tells which it is.
  const trusted = isShort && absent.length === 0 ? parts[0].size : joined.size;
  const message = `The parts of ${name} are too short together, so one of them is cut short. Compare their sizes with the originals, and download that one again.`;
  const loss = absent.at(0) ?? error('truncated', message);
  const inParts = (slice: Slice): Slice =>
    isShort && slice.offset + slice.bytes > trusted
      ? unreadableSlice(slice, loss.file ?? parts[parts.length - 1].path, slice.bytes, loss)
      : inItsPart(slice, placed);
  return {
    ...checkpoint,
    tensors: checkpoint.tensors.map((tensor) => {
      const slices = tensor.slices.map(inParts);
      return { ...tensor, slices, blocks: slices[0].fault === loss ? undefined : tensor.blocks };
    }),
    problems: [...absent, ...checkpoint.problems],
  };
}

function joinedSource(path: string, parts: BytePart[]): ByteSource {
  const size = sumOf(parts, ({ source }) => source.size);
  return checkedSource(path, size, async function* (offset, length) {
    for (const { source, start } of parts) {
      const [from, to] = [Math.max(0, offset - start), Math.min(source.size, offset + length - start)];
      if (from < to) yield* source.stream(from, to - from);
    }
  });
}

/** Gives a slice's place in the part where it begins, as the joined file is on no disk. */
function inItsPart(slice: Slice, parts: BytePart[]): Slice {
  const { source, start } = parts.findLast((part) => part.start <= slice.offset) ?? parts[0];
  const interleaved = slice.offset + slice.bytes > start + source.size;
  const open: Slice['open'] = async () => {
    const data = await slice.open();
    return { ...data, offset: data.offset - start, interleaved };
  };
  return { ...slice, file: source.path, offset: slice.offset - start, plain: undefined, open };
}
