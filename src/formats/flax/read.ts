// What flax.serialization writes: a tree of maps, with NumPy arrays as extensions.
import { isJsonObject } from '../../codecs/text/json';
import { sumOf } from '../../core/collections';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import { checkedShape, volume, wholeBox } from '../../core/model/box';
import type { Checkpoint } from '../../core/model/checkpoint';
import { bytesOf, numericTypeNamed } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { MetadataValue } from '../../core/model/metadata';
import { error, toProblem, warning, type Problem } from '../../core/model/problem';
import type { SliceData, Tensor } from '../../core/model/tensor';
import { opaqueTensor, plainSlice, unreadableSlice } from '../../core/tensor/plain-slice';
import { byteSize, counted } from '../../core/text/humanize';
import { secondaryFiles } from '../format';
import { MessagePack } from './message-pack';

const EXTENSIONS = { array: 1, complex: 2, scalar: 3 };
const CHUNKED = '__msgpack_chunked_array__';

export const find = secondaryFiles(open);

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const walk = new Walk(source);
  const problems: Problem[] = [];
  const plain = await walk.visit([]).catch((thrown: unknown) => {
    if (walk.tensors.length === 0) throw thrown;
    const problem = toProblem(thrown, path);
    problems.push({
      ...problem,
      message: `${problem.message} Any later tensors, and the plain values, are not listed.`,
    });
    return undefined;
  });
  const rest = size - walk.input.position;
  if (problems.length === 0 && rest > 0)
    problems.push(
      error('corrupt', `${path} has ${byteSize(rest)} after its tree, which are not read.`, { file: path }),
    );
  return {
    files: [{ path, size, role: 'MessagePack tree', rest: 'header' }],
    tensors: walk.tensors,
    metadata: plain !== undefined && isJsonObject(plain) ? plain : {},
    problems,
  };
}

class Walk {
  readonly input: MessagePack;
  readonly tensors: Tensor[] = [];
  #values = 0;

  constructor(source: ByteSource) {
    this.input = new MessagePack(source);
  }

  /** Gives the value without its arrays, or undefined if nothing else is in it. */
  async visit(path: string[]): Promise<MetadataValue | undefined> {
    const { input } = this;
    checkLimit('nesting', path.length, input.source.path);
    checkLimit('metadataValues', ++this.#values, input.source.path);
    const item = await input.next();
    if (item.kind === 'plain') return item.value;
    if (item.kind === 'bytes') return counted(item.length, 'byte');
    if (item.kind === 'extension') return this.#extension(item, path);
    const first = this.tensors.length;
    const fields: [string, MetadataValue][] = [];
    for (let index = 0; index < item.count; index++) {
      const key = item.kind === 'list' ? String(index) : await this.#key();
      const value = await this.visit([...path, key]);
      if (value !== undefined) fields.push([key, value]);
    }
    if (item.kind === 'list' && fields.length === item.count) return fields.map(([, value]) => value);
    const record = Object.fromEntries(fields);
    if (record[CHUNKED] !== true) return fields.length > 0 || item.count === 0 ? record : undefined;
    this.tensors.push(this.#joined(path.join('/'), record.shape, this.tensors.splice(first)));
    return undefined;
  }

  async #key(): Promise<string> {
    const key = await this.input.next();
    return key.kind === 'plain' ? String(key.value) : this.input.corrupt('a key is neither text nor a number');
  }

  async #extension(
    { type, offset, length }: ByteRange & { type: number },
    path: string[],
  ): Promise<MetadataValue | undefined> {
    const { input } = this;
    const isArray = type === EXTENSIONS.array || type === EXTENSIONS.scalar;
    if (!isArray && type !== EXTENSIONS.complex) {
      input.position += length;
      return `${counted(length, 'byte')} of the unknown extension ${type}`;
    }
    const value = isArray ? await this.#array(path) : await this.visit(path);
    if (input.position !== offset + length) input.corrupt('an array does not fill its place');
    return value;
  }

  async #array(path: string[]): Promise<undefined> {
    const { input } = this;
    const { source } = input;
    const [name, file] = [path.join('/'), source.path];
    const [, lengths, type, data] = [
      await input.next(),
      await this.visit(path),
      await this.visit(path),
      await input.next(),
    ];
    if (!Array.isArray(lengths) || typeof type !== 'string' || data.kind !== 'bytes')
      return input.corrupt('an array lacks its shape, type or bytes');
    const shape = checkedShape(lengths.map(Number), `Tensor "${name}" of ${file}`);
    const dtype = numericTypeNamed(type);
    if (dtype && data.length !== volume(shape) * bytesOf(dtype))
      input.corrupt(`the bytes of "${name}" do not fit its shape`);
    const undecoded = (): Problem =>
      warning('unsupported', `${file} holds arrays of type ${type}, whose values are not decoded.`, { file });
    const tensor = dtype
      ? { name, dtype, shape, slices: [plainSlice(source, data.offset, dtype, wholeBox(shape))] }
      : opaqueTensor(name, type, shape, data.length, undecoded());
    checkLimit('tensors', this.tensors.push(tensor), file);
    return undefined;
  }

  /** An array of more than 1 GiB is stored as flat runs, which need not be boxes. */
  #joined(name: string, lengths: MetadataValue | undefined, unordered: Tensor[]): Tensor {
    const shape = checkedShape(Object.values(Object(lengths) as object).map(Number), `Tensor "${name}"`);
    const numberOf = (chunk: Tensor): number => Number(chunk.name.split('/').at(-1));
    const chunks = unordered.toSorted((a, b) => numberOf(a) - numberOf(b));
    const fits = chunks.every((chunk, at) => numberOf(chunk) === at && chunk.dtype === chunks[0].dtype);
    if (chunks.length === 0 || !fits || sumOf(chunks, (chunk) => volume(chunk.shape)) !== volume(shape))
      this.input.corrupt(`the chunks of "${name}" do not fit its shape`);
    const runs = chunks.map(({ slices }) => slices[0]);
    const [bytes, fault] = [sumOf(runs, (run) => run.bytes), runs.find((run) => run.fault)?.fault];
    async function* read(start: number, end: number): ReturnType<SliceData['read']> {
      let first = 0;
      for (const run of runs) {
        const [from, to] = [Math.max(start - first, 0), Math.min(end - first, volume(run.size))];
        if (from < to) yield* (await run.open()).read(from, to);
        first += volume(run.size);
      }
    }
    const { file, offset } = runs[0];
    const box = wholeBox(shape);
    const slice = fault
      ? unreadableSlice(box, file, bytes, fault)
      : { ...box, file, offset, bytes, open: async () => ({ offset, length: bytes, interleaved: true, read }) };
    return { ...chunks[0], name, shape, slices: [slice] };
  }
}
