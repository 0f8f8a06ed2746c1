// Bytes of a file that its index does not account for.
import { sumOf } from '../core/collections';
import { readUpTo, type ByteRange, type ByteSource } from '../core/io/byte-source';
import { latin1Text, roundUp } from '../core/io/bytes';
import { error, warning, type Problem } from '../core/model/problem';
import type { Tensor } from '../core/model/tensor';
import { counted, grouped } from '../core/text/humanize';

/** How a zip, a .npy, a GGUF file, an HDF5 file, an MXNet list and a pickle begin. */
const SAVE_STARTS = ['PK\x03\x04', '\x93NUMPY', 'GGUF', '\x89HDF', '\x12\x01\0\0\0\0\0\0'].concat(
  [2, 3, 4, 5].map((protocol) => String.fromCharCode(0x80, protocol)),
);

interface Options {
  /** The largest power of two to which a writer may pad. */
  alignment?: number;
  /** The writer also pads what is already aligned, by a whole `alignment`. */
  alwaysPads?: boolean;
  /** A sentence on how such bytes come about in this format. */
  cause?: string;
}

/**
 * Names what lies outside the `claimed` ranges and is no padding. It is an error if another save begins there, since
 * showing or converting the file would lose that save.
 */
export async function unclaimedBytes(
  source: ByteSource,
  claimed: readonly ByteRange[],
  { alignment = 1, alwaysPads, cause }: Options = {},
): Promise<Problem[]> {
  const gaps = gapsBetween(claimed, source.size).filter((gap) => !isPadding(gap, alignment, alwaysPads));
  if (gaps.length === 0) return [];
  const [{ offset }] = gaps;
  const file = source.path;
  const bytes = counted(
    sumOf(gaps, ({ length }) => length),
    'byte',
  );
  const where = `${gaps.length > 1 ? 'the first ' : ''}at byte ${grouped(offset)}`;
  if ((await beginsSave(source, 0)) && (await beginsSave(source, offset, roundUp(offset, alignment)))) {
    const message = `${file} holds more than one save, and only one is read. That leaves out ${bytes}, ${where}. Write each save to a file of its own.`;
    return [error('unclaimed-bytes', message, { file, offset })];
  }
  const message = `${file} has ${bytes} outside every tensor, ${where}. ${cause ?? 'They are not read or converted.'}`;
  return [warning('unclaimed-bytes', message, { file, offset })];
}

/** For a file whose contents should end at `end`. */
export function trailingBytes(source: ByteSource, end: number): Promise<Problem[]> {
  return unclaimedBytes(source, [{ offset: 0, length: end }]);
}

/** For files of raw values. Nothing is said unless the place of every tensor is known. */
export async function unclaimedInDataFiles(
  sources: ByteSource[],
  tensors: Tensor[],
  options: Options & { paddingIn?: (source: ByteSource) => ByteRange[] },
): Promise<Problem[]> {
  const claimed = new Map(sources.map((source) => [source.path, [...(options.paddingIn?.(source) ?? [])]]));
  for (const { slices, storedAs } of tensors) {
    for (const { file, offset, bytes, fault } of slices) {
      if (storedAs === 'sparse' || (fault && fault.code !== 'missing-file')) return [];
      claimed.get(file)?.push({ offset, length: bytes });
    }
  }
  const problems: Problem[] = [];
  for (const source of sources)
    problems.push(...(await unclaimedBytes(source, claimed.get(source.path) ?? [], options)));
  return problems;
}

function gapsBetween(claimed: readonly ByteRange[], size: number): ByteRange[] {
  const gaps: ByteRange[] = [];
  const ranges = claimed.filter(({ offset, length }) => length > 0 && offset < size);
  let reached = 0;
  for (const { offset, length } of [...ranges.sort((a, b) => a.offset - b.offset), { offset: size, length: 0 }]) {
    if (offset > reached) gaps.push({ offset: reached, length: offset - reached });
    reached = Math.max(reached, offset + length);
  }
  return gaps;
}

/** Padding ends at the next multiple of some power of two. */
function isPadding({ offset, length }: ByteRange, alignment: number, alwaysPads = false): boolean {
  if (alwaysPads && offset > 0 && offset % alignment === 0 && length === alignment) return true;
  for (let unit = alignment; unit > length; unit /= 2) if ((offset + length) % unit === 0) return true;
  return false;
}

async function beginsSave(source: ByteSource, ...offsets: number[]): Promise<boolean> {
  for (const offset of new Set(offsets)) {
    const start = offset < source.size ? latin1Text(await readUpTo(source, offset, 8)) : '';
    if (SAVE_STARTS.some((magic) => start.startsWith(magic))) return true;
  }
  return false;
}
