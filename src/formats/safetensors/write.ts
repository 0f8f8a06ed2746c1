import { buildHeader, dataBytes, inDataOrder, storedBytes } from '../../codecs/safetensors';
import { memorySource } from '../../core/io/byte-source';
import { encodeText } from '../../core/io/bytes';
import { sumOf } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';
import type { Note, OutputFile, OutputPlan } from '../../core/model/output';
import { byteSize, listed } from '../../core/text/humanize';
import type { OutputTensor, Parsed, WriteRequest } from '../writer';
import type { OPTIONS } from './options';

export { holds, refuses } from '../../codecs/safetensors';

/** Every shard repeats the metadata, and every loader parses it, so a vocabulary does not belong there. */
const MAX_METADATA_LENGTH = 1_000_000;
/** PyTorch's distributed checkpoints say with these where a file's pieces belong. */
const OF_SHARDS = ['DCP_SHARDING_INFO', 'DCP_VERSION'];

export function plan({ stem, tensors, metadata, options }: WriteRequest<Parsed<typeof OPTIONS>>): OutputPlan {
  const { strings, notes } = asStrings(metadata);
  const groups = intoShards(tensors, Math.ceil((options.shardSize ?? Infinity) * 1e6));
  if (groups.length === 1) return { files: [tensorFile(`${stem}.safetensors`, tensors, strings)], notes };
  const padded = (number: number): string => String(number).padStart(5, '0');
  const shards = groups.map((group, index) =>
    tensorFile(`${stem}-${padded(index + 1)}-of-${padded(groups.length)}.safetensors`, group, strings),
  );
  const places = groups.flatMap((group, index) => group.map(({ name }) => [name, shards[index].name] as const));
  const index = { metadata: { total_size: sumOf(tensors, sizeOf) }, weight_map: Object.fromEntries(places) };
  const json = memorySource(`${stem}.safetensors.index.json`, encodeText(`${JSON.stringify(index, null, 2)}\n`));
  // The index comes last, so that a run that stops early leaves nothing that looks complete.
  return { files: [...shards, { name: json.path, size: json.size, bytes: () => json.stream(0, json.size) }], notes };
}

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

function asStrings(metadata: Metadata): { strings: Record<string, string>; notes: Note[] } {
  // Transformers refuses a file whose metadata names no format, or one that it does not know.
  const kept = new Map([['format', 'pt']]);
  const notes: Note[] = [];
  const encoded: string[] = [];
  const dropped: string[] = [];
  let room = MAX_METADATA_LENGTH;
  for (const [given, value] of Object.entries(metadata)) {
    // This one is from a shard index, and describes the old files.
    if (given === 'total_size' && typeof value === 'number') continue;
    if (OF_SHARDS.includes(given)) {
      notes.push({
        kind: 'change',
        message: `The metadata's "${given}" is left out: it would mark the output as one rank's pieces.`,
      });
      continue;
    }
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    let key = given;
    if (given === 'format' && text !== 'pt') {
      do key = `source_${key}`;
      while (Object.hasOwn(metadata, key));
      notes.push({
        kind: 'change',
        message: `The metadata's "format" is "pt", which loaders look for. The source's is kept as "${key}".`,
      });
    }
    if (key.length + text.length > room) {
      dropped.push(`"${key}"`);
      continue;
    }
    room -= key.length + text.length;
    kept.set(key, text);
    if (typeof value !== 'string') encoded.push(`"${key}"`);
  }
  if (encoded.length > 0) {
    notes.push({
      kind: 'info',
      message: `safetensors metadata holds only text, so it has JSON for ${listed(encoded, 4)}.`,
    });
  }
  if (dropped.length > 0) {
    const message = `Metadata is kept up to ${byteSize(MAX_METADATA_LENGTH)}, which leaves out ${listed(dropped, 4)}.`;
    notes.push({ kind: 'loss', message });
  }
  return { strings: Object.fromEntries(kept), notes };
}
