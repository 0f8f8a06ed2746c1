import { unclaimedBytes } from '../../codecs/unclaimed';
import type { ByteSource } from '../../core/io/byte-source';
import { roundUp } from '../../core/io/bytes';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Region } from '../../core/model/file-layout';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { grouped } from '../../core/text/humanize';
import { unreadableSlice } from '../../core/tensor/plain-slice';
import { error, fail, type Problem } from '../../core/model/problem';
import { firstIndex } from '../../core/search';
import { readHeader } from './header';
import { tensorOf } from './tensor';

const DEFAULT_ALIGNMENT = 32;

/** One file: a whole model, or some of a split one's tensors. */
export interface Part {
  metadata: Metadata;
  storedMetadata: Checkpoint['storedMetadata'];
  tensors: Tensor[];
  regions: Region[];
  problems: Problem[];
}

export async function readPart(source: ByteSource): Promise<Part> {
  const { version, bigEndian, metadata, storedMetadata, tensors, length } = await readHeader(source);
  const alignment = alignmentOf(metadata, source.path);
  const dataStart = roundUp(length, alignment);
  const starts = tensors.map(({ offset }) => dataStart + offset).sort((a, b) => a - b);
  const label = `GGUF version ${version} header${bigEndian ? ', big-endian' : ''}`;
  const part: Omit<Part, 'problems'> = {
    metadata,
    storedMetadata: version > 1 && !bigEndian ? storedMetadata : undefined,
    regions: [{ kind: 'header', label, offset: 0, length }],
    tensors: tensors.map((info) => {
      const offset = dataStart + info.offset;
      const next = starts.at(firstIndex(starts.length, (index) => starts[index] > offset));
      const room = Math.max(0, Math.min(next ?? Infinity, source.size) - offset);
      const tensor = tensorOf(info, { source, bigEndian, offset, room });
      return next !== undefined && offset + tensor.slices[0].bytes > next ? overrunning(tensor, source, next) : tensor;
    }),
  };
  const slices = part.tensors.flatMap((tensor) => tensor.slices);
  if (slices.some(({ fault }) => fault)) return { ...part, problems: [] };
  const claimed = [...part.regions, ...slices.map(({ offset, bytes }) => ({ offset, length: bytes }))];
  return { ...part, problems: await unclaimedBytes(source, claimed, { alignment }) };
}

export function alignmentOf(metadata: Metadata, file: string): number {
  const alignment = metadata['general.alignment'] ?? DEFAULT_ALIGNMENT;
  if (typeof alignment === 'number' && alignment >= 1 && Number.isInteger(Math.log2(alignment))) return alignment;
  const message = `${file} is damaged: its general.alignment is not a power of two, so its values cannot be found.`;
  return fail('corrupt', message, { file });
}

/** Its type, shape or offset is wrong, so what it would show is not its own. Forks of ggml reuse type numbers. */
function overrunning(tensor: Tensor, { path }: ByteSource, next: number): Tensor {
  const message = `${path} has a tensor that runs into the next one, at byte ${grouped(next)}. The file is damaged, or is from a variant of ggml whose types differ.`;
  const fault = error('corrupt', message, { file: path, offset: next });
  const slices = tensor.slices.map((slice) => unreadableSlice(slice, path, slice.bytes, fault));
  return { ...tensor, slices, blocks: undefined };
}
