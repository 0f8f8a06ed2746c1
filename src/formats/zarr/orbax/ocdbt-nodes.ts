// OCDBT's manifest and the nodes of its b-tree: https://google.github.io/tensorstore/kvstore/ocdbt/
// Their bodies are stored by column, and each string shares its start with the one before.
import { startCrc } from '../../../codecs/checksum';
import { decoded, joined } from '../../../codecs/chunks/codec';
import { zstd } from '../../../codecs/chunks/zstd';
import { Cursor } from '../../../codecs/cursor';
import { memorySource, readBytes, type ByteSource } from '../../../core/io/byte-source';
import { decodeText, hasMagic, uint32At } from '../../../core/io/bytes';
import { limit } from '../../../core/model/limits';
import { fail } from '../../../core/model/problem';

const MAGICS = { manifest: '\x0c\xdb\x3a\x2a', node: '\x0c\xdb\x20\xde' };
const CRC_BYTES = 4;
const NUMBER_BYTES = 8;

/** Is called before memory is allocated, and throws if the total is too much. */
export type Spend = (bytes: number) => void;

export interface DataFile {
  /** Relative to the store. */
  path: string;
  /** Goes in front of the paths in the nodes that this file has. */
  base: string;
}

export interface NodeRef {
  file: DataFile;
  offset: number;
  length: number;
  height: number;
  /** Of all keys below it. */
  prefix: Uint8Array;
}

/** Many strings in one array. */
export class Strings {
  readonly bytes: Uint8Array;
  readonly #starts: Float64Array;

  constructor(bytes: Uint8Array, starts: Float64Array) {
    this.bytes = bytes;
    this.#starts = starts;
  }

  get length(): number {
    return this.#starts.length - 1;
  }

  at(index: number): Uint8Array {
    return this.bytes.subarray(this.#starts[index], this.#starts[index + 1]);
  }
}

export interface Leaf {
  keys: Strings;
  lengths: Float64Array;
  /** A place in `table`, or -1 for a value that lies in `inline`. */
  files: Float64Array;
  offsets: Float64Array;
  table: DataFile[];
  inline: ByteSource;
}

class Columns extends Cursor {
  readonly #spend: Spend;

  constructor(bytes: Uint8Array, subject: string, spend: Spend) {
    super(bytes, subject);
    this.#spend = spend;
  }

  /** All bits set, which stands for none, is -1. */
  column(count: number, read = (): number => this.size()): Float64Array {
    if (count > this.remaining) this.corrupt('a list runs past its end');
    this.#spend(count * NUMBER_BYTES);
    return new Float64Array(count).map(read);
  }

  /** `extra` is a column that lies between the lengths and the bytes. */
  strings(prefix: Uint8Array, hasExtra: boolean): { strings: Strings; extra: Float64Array } {
    const count = this.size();
    const shared = this.column(Math.max(0, count - 1));
    const own = this.column(count);
    const extra = this.column(hasExtra ? count : 0);
    const starts = new Float64Array(count + 1);
    for (let at = 0; at < count; at++) {
      const kept = prefix.length + (at > 0 ? shared[at - 1] : 0);
      if (at > 0 && kept > starts[at] - starts[at - 1]) this.corrupt('a key shares more than the one before it has');
      if (own[at] > this.remaining) this.corrupt('a key runs past its end');
      starts[at + 1] = starts[at] + kept + own[at];
    }
    this.#spend(starts[count]);
    const bytes = new Uint8Array(starts[count]);
    for (let at = 0; at < count; at++) {
      const kept = starts[at + 1] - starts[at] - own[at];
      if (at === 0) bytes.set(prefix);
      else bytes.copyWithin(starts[at], starts[at - 1], starts[at - 1] + kept);
      bytes.set(this.take(own[at]), starts[at] + kept);
    }
    return { strings: new Strings(bytes, starts), extra };
  }

  fileTable(base: string): DataFile[] {
    const { strings, extra } = this.strings(new Uint8Array(0), true);
    this.#spend(strings.length * (base.length + 8 * NUMBER_BYTES));
    return Array.from(extra, (baseLength, at) => ({
      path: base + decodeText(strings.at(at)),
      base: base + decodeText(strings.at(at).subarray(0, baseLength)),
    }));
  }

  fileIn(table: DataFile[], id: number): DataFile {
    return table.at(id) ?? this.corrupt('it names a file that it does not list');
  }
}

/** A magic, the length, a version, a compression, the body, and a CRC32C. */
async function bodyOf(source: ByteSource, kind: keyof typeof MAGICS, spend: Spend): Promise<Columns> {
  const file = source.path;
  const subject = kind === 'node' ? `The index in ${file}` : file;
  spend(source.size);
  const bytes = await readBytes(source, 0, source.size);
  const envelope = new Cursor(bytes.subarray(0, -CRC_BYTES), subject);
  if (!hasMagic(envelope.take(4), MAGICS[kind])) envelope.corrupt(`it does not begin as an OCDBT ${kind} does`);
  if (envelope.bigU64() !== BigInt(bytes.length))
    envelope.corrupt('it is not as long as it says, and may be cut short');
  const crc = await startCrc('crc32c');
  crc.update(envelope.bytes);
  if (crc.finish() !== uint32At(bytes, envelope.bytes.length))
    fail('bad-checksum', `${subject} is damaged: its checksum does not match. Copy or download it again.`, { file });
  const [version, compression] = [envelope.varint(), envelope.varint()];
  if (version !== 0 || (compression !== 0 && compression !== 1))
    fail('unsupported', `${subject} is of a later version of OCDBT, which is not read.`, { file });
  const stored = envelope.take(envelope.remaining);
  const decoding = { subject, file, maxBytes: limit('headerBytes') };
  const body = compression ? await joined(decoded(memorySource(file, stored), [zstd], decoding), decoding) : stored;
  spend(body.length);
  return new Columns(body, subject, spend);
}

/** The root of the latest version. Undefined for an empty store. */
export async function readManifest(source: ByteSource, spend: Spend): Promise<NodeRef | undefined> {
  const body = await bodyOf(source, 'manifest', spend);
  body.skip(16);
  if (body.varint() !== 0)
    fail('unsupported', `${source.path} keeps its versions in numbered manifests, which Orbax does not write.`);
  // The largest inline value and node, the arity, and the compression with any level.
  body.column(2);
  body.skip(1);
  if (body.varint() === 1) body.skip(4);
  const table = body.fileTable('');
  const { length: count } = body.column(body.size());
  const heights = body.take(count);
  const [id, offset, length] = [0, 1, 2].map(() => body.column(count, () => body.varint()).at(-1) ?? -1);
  if (offset < 0) return undefined;
  return { file: body.fileIn(table, id), offset, length, height: heights[count - 1], prefix: new Uint8Array(0) };
}

/** `source` is just the node. */
export async function readNode(source: ByteSource, ref: NodeRef, spend: Spend): Promise<Leaf | NodeRef[]> {
  const body = await bodyOf(source, 'node', spend);
  const { height, prefix } = ref;
  if (body.u8() !== height) body.corrupt('a node is not at its height');
  const table = body.fileTable(ref.file.base);
  const { strings: keys, extra: common } = body.strings(prefix, height > 0);
  if (height > 0) {
    const [ids, offsets, lengths] = [0, 1, 2].map(() => body.column(keys.length));
    spend(keys.length * 32 * NUMBER_BYTES);
    return Array.from(ids, (id, at) => ({
      file: body.fileIn(table, id),
      offset: offsets[at],
      length: lengths[at],
      height: height - 1,
      prefix: keys.at(at).subarray(0, prefix.length + common[at]),
    }));
  }
  const lengths = body.column(keys.length);
  const kinds = body.take(keys.length);
  if (kinds.some((kind) => kind > 1)) body.corrupt('a value is of no known kind');
  spend(2 * keys.length * NUMBER_BYTES);
  const files = lengths.map((_, at) => (kinds[at] ? body.size() : -1));
  if (files.some((id) => id >= table.length)) body.fileIn(table, table.length);
  const offsets = lengths.map((_, at) => (kinds[at] ? body.size() : 0));
  for (const [at, kind] of kinds.entries()) if (kind === 0) offsets[at] = body.skip(lengths[at]);
  return { keys, lengths, files, offsets, table, inline: memorySource(source.path, body.bytes) };
}
