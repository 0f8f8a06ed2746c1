import { buildHeader, dataBytes, holds, inDataOrder, refuses, storedBytes } from '../safetensors-header';
import { encodeText } from '../../core/io/bytes';
import { sumOf } from '../../core/collections';
import { memoryFile, type OutputFile, type OutputPlan } from '../../core/model/output';
import type { OutputTensor, Parsed, Writer, WriteRequest } from '../writer';
import { headerMetadata } from './metadata';
import { FOLDER_SHARD_MB, type OPTIONS } from './options';

export { holds, refuses };

export function plan({ stem, tensors, metadata, options }: WriteRequest<Parsed<typeof OPTIONS>>): OutputPlan {
  const { strings, notes } = headerMetadata(metadata, options);
  const groups = intoShards(tensors, Math.round((options.shardSize ?? Infinity) * 1e6));
  if (groups.length === 1) return { files: [tensorFile(`${stem}.safetensors`, tensors, strings)], notes };
  const padded = (number: number): string => String(number).padStart(5, '0');
  const shards = groups.map((group, index) =>
    tensorFile(`${stem}-${padded(index + 1)}-of-${padded(groups.length)}.safetensors`, group, strings),
  );
  const places = groups.flatMap((group, index) => group.map(({ name }) => [name, shards[index].name] as const));
  const index = { metadata: { total_size: sumOf(tensors, sizeOf) }, weight_map: Object.fromEntries(places) };
  const json = memoryFile(`${stem}.safetensors.index.json`, encodeText(`${JSON.stringify(index, null, 2)}\n`));
  // The index comes last, so that a run that stops early leaves nothing that looks complete.
  return { files: [...shards, json], notes };
}

export const folderWriter: Writer = {
  holds,
  refuses,
  plan: (request) => plan({ ...request, options: { shardSize: FOLDER_SHARD_MB, ...request.options } }),
};

function sizeOf({ dtype, shape }: OutputTensor): number {
  return storedBytes(dtype, shape);
}

/** As in Hugging Face's libraries, `max` counts tensor data only, and a larger tensor has a shard to itself. */
function intoShards(tensors: OutputTensor[], max: number): OutputTensor[][] {
  const shards: OutputTensor[][] = [[]];
  let filled = 0;
  for (const tensor of tensors) {
    if (filled > 0 && filled + sizeOf(tensor) > max) {
      shards.push([]);
      filled = 0;
    }
    shards[shards.length - 1].push(tensor);
    filled += sizeOf(tensor);
  }
  return shards;
}

function tensorFile(name: string, tensors: OutputTensor[], metadata: Record<string, string>): OutputFile {
  const header = buildHeader(tensors, metadata);
  return {
    name,
    size: header.length + sumOf(tensors, sizeOf),
    async *bytes() {
      yield header;
      for (const tensor of inDataOrder(tensors)) yield* dataBytes(tensor.dtype, tensor.read());
    },
  };
}
